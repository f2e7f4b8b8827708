// A tracker for `hitaudit --tracker`, as docs/trackers.md describes. Put your client's own class in place of Actor.
//
//     c++ -std=c++17 -O2 -o tracker examples/tracker/tracker.cpp
//     hitaudit analyze fixtures/duel-snap.pcap --tracker mine=./tracker

#include <algorithm>
#include <array>
#include <charconv>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>

// With this off, the actor snaps to each new position.
constexpr bool kInterpolate = true;

using Vec3 = std::array<double, 3>;

class Actor {
  public:
    explicit Actor(Vec3 feet = {}) : feet_(feet) {}

    void move(Vec3 to, int ticks, bool teleport, bool forced) {
        double squared = 0;
        for (int axis = 0; axis < 3; ++axis) squared += (to[axis] - feet_[axis]) * (to[axis] - feet_[axis]);
        if (!kInterpolate || !ticked_ || (teleport && squared >= 0.25)) {
            feet_ = to;
            running_ = queued_ = std::nullopt;
            return;
        }
        (isForced() ? queued_ : running_) = Target{to, std::clamp(ticks, 3, 1000), forced};
    }

    void tick() {
        ticked_ = true;
        if (queued_ && isForced()) {
            queued_->steps = std::max(queued_->steps, 2) - 1;
        } else if (queued_) {
            running_ = Target{queued_->feet, queued_->steps, false};
            queued_.reset();
        }
        if (!running_) return;
        for (int axis = 0; axis < 3; ++axis) feet_[axis] += (running_->feet[axis] - feet_[axis]) / running_->steps;
        if (--running_->steps == 0) {
            feet_ = running_->feet;
            running_.reset();
        }
    }

    Vec3 feet() const { return feet_; }

  private:
    struct Target {
        Vec3 feet;
        int steps;
        bool forced;
    };

    bool isForced() const { return running_ && running_->forced; }

    Vec3 feet_;
    std::optional<Target> running_, queued_;
    bool ticked_ = false;
};

// Takes the next word off a line.
std::string_view word(std::string_view& line) {
    const std::string_view first = line.substr(0, line.find(' '));
    line.remove_prefix(std::min(line.size(), first.size() + 1));
    return first;
}

template <typename Number>
Number number(std::string_view& line) {
    const std::string_view digits = word(line);
    Number value{};
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
}

Vec3 position(std::string_view& line) { return {number<double>(line), number<double>(line), number<double>(line)}; }

void print(Vec3 feet) {
    char text[96], *end = text;
    for (const double value : feet) {
        end = std::to_chars(end, std::end(text), value).ptr;
        *end++ = ' ';
    }
    end[-1] = '\n';
    std::cout.write(text, end - text);
}

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    Actor actor;
    for (std::string text; std::getline(std::cin, text);) {
        std::string_view line = text;
        const std::string_view command = word(line);
        if (command == "spawn") {
            actor = Actor(position(line));
        } else if (command == "move") {
            const Vec3 to = position(line);
            const int ticks = number<int>(line), teleport = number<int>(line), forced = number<int>(line);
            actor.move(to, ticks, teleport, forced);
        } else if (command == "tick") {
            actor.tick();
        } else if (command == "query") {
            print(actor.feet());
        }
        // hitaudit waits for the answers, so they must be out before this program waits for input.
        if (std::cin.rdbuf()->in_avail() <= 0) std::cout.flush();
    }
}
