import sys

from commands import COMMANDS, NoAnswer


def main():
    if len(sys.argv) != 2 or sys.argv[1] not in COMMANDS:
        sys.exit(f"usage: wordy.py {'|'.join(COMMANDS)}")
    try:
        print(COMMANDS[sys.argv[1]](sys.stdin.read()))
    except NoAnswer as reason:
        sys.exit(str(reason))


if __name__ == "__main__":
    main()
