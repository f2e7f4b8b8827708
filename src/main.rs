fn main() -> std::process::ExitCode {
    hitaudit::run_command_line()
}
