// The lerp in 32-bit floats, with the one flaw that its argument names.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>

using Vec3 = std::array<float, 3>;

std::string flaw;
bool has(const char* name) { return flaw == name; }

struct Target {
    Vec3 feet;
    int steps;
    bool forced;
};

Vec3 feet, previous;
std::optional<Target> running, queued;
bool ticked = false;

bool isForced() { return running && running->forced; }

bool jumps(Vec3 to) {
    const Vec3 from = has("jump-from-target") && running ? running->feet : has("jump-from-previous") ? previous : feet;
    const float x = to[0] - from[0], y = has("jump-flat") ? 0 : to[1] - from[1], z = to[2] - from[2];
    const float squared = x * x + y * y + z * z;
    if (has("no-teleport") || (has("forced-blocks-teleport") && isForced())) return false;
    if (has("jump-exclusive")) return squared > 0.25f;
    return squared >= (has("jump-always") ? 0 : has("jump-unsquared") ? 0.5f : has("jump-short") ? 0.16f : 0.25f);
}

int stepsFor(int ticks) {
    if (has("no-ticks") || ticks == 0) return has("two-steps") ? 2 : has("four-steps") ? 4 : 3;
    if (has("byte-ticks")) ticks %= 256;
    return std::clamp(ticks, has("no-least") ? 1 : 3, has("no-most") ? 65535 : has("low-most") ? 999 : 1000);
}

void move(Vec3 to, int ticks, bool teleport, bool forced, bool unloaded) {
    if (has("crash") && forced) std::abort();
    const bool is_first = !ticked && !has("no-first-tick");
    if (has("first-move-only")) ticked = true;
    if (is_first || (teleport && jumps(to)) || has("snap") || (has("forced-snaps") && forced) ||
        (has("places-unloaded") && unloaded) || (has("far-snaps") && std::abs(to[0] - feet[0]) > 64)) {
        feet = previous = to;
        if (!has("teleport-keeps-target")) running.reset();
        if (!has("teleport-keeps-queue")) queued.reset();
        return;
    }
    const Target target{to, stepsFor(ticks), forced};
    if (isForced() && !has("no-queue")) {
        if (!has("drops-queued") && !(has("oldest-wins") && queued)) queued = target;
    } else if (running && has("keeps-steps")) {
        running->feet = to;
    } else if (!(has("rare") && ticks == 7 && teleport)) {
        running = target;
        if (has("move-clears-queue")) queued.reset();
    }
}

void tick() {
    ticked = true;
    previous = feet;
    if (queued && isForced()) {
        if (!has("no-wear")) queued->steps = std::max(queued->steps - 1, 1);
    } else if (queued) {
        running = Target{queued->feet, queued->steps, has("stays-forced") && queued->forced};
        queued.reset();
    }
    if (!running) return;
    for (int axis = 0; axis < 3; ++axis) feet[axis] += (running->feet[axis] - feet[axis]) / running->steps;
    if (--running->steps == 0) running.reset();
}

int main(int count, char** arguments) {
    if (count > 1) flaw = arguments[1];
    Vec3 to;
    for (std::string word; std::cin >> word;) {
        if (word == "spawn") {
            std::cin >> feet[0] >> feet[1] >> feet[2];
            previous = feet;
            running.reset();
            if (!has("spawn-keeps-queue")) queued.reset();
            if (!has("spawn-keeps-tick")) ticked = false;
        } else if (word == "move") {
            int ticks, teleport, forced, unloaded;
            std::cin >> to[0] >> to[1] >> to[2] >> ticks >> teleport >> forced >> unloaded;
            move(to, ticks, teleport, forced, unloaded);
        } else if (word == "tick") {
            tick();
        }
        if (word == "query" || (has("chatty") && word == "tick")) {
            const Vec3 shown = has("a-tick-late") ? previous : feet;
            std::cout << shown[0] << ' ' << shown[1] + (has("high") ? 0.05f : 0) << ' ' << shown[2] << std::endl;
        }
    }
}
