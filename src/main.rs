fn main() -> std::process::ExitCode {
    hitaudit::cli::main()
}
