"""The `kaizen` command: the one place where errors become messages and exit codes."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from kaizen.errors import KaizenError
from kaizen.imports import deferred


def script() -> NoReturn:
    # Importing makes many objects and no garbage, and tearing them all down at exit gains nothing.
    gc.set_threshold(500_000)
    sys.modules["rich"] = None  # type: ignore[assignment]  # structlog would load it for nothing, at 40 ms a start
    _prepare_streams()
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    sys.unraisablehook = _keep_interrupts
    code = 1
    try:
        # pydantic would search every installed package for plug-ins. `__path__` is what `from ... import` probes.
        with deferred("pydantic.plugin._loader", get_plugins=tuple, __path__=()):
            code = main(sys.argv[1:])
        sys.stdout.flush()
        sys.stderr.flush()
    except KeyboardInterrupt:
        code = 130
    except OSError:  # whoever was reading has gone
        pass
    os._exit(code)


def _prepare_streams() -> None:
    """A closed stream reads as empty and swallows what is written, and no character can stop the output."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def _keep_interrupts(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that lands in a finalizer or a fork handler. This raises it again a moment later."""
    if lost.exc_type is KeyboardInterrupt and hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.001)
    else:
        sys.__unraisablehook__(lost)


def main(argv: list[str]) -> int:
    from kaizen.cli import output
    from kaizen.cli.arguments import UsageError, overview, parse, parser
    from kaizen.cli.commands import COMMANDS

    if argv[:1] in (["--help"], ["-h"], ["help"]):
        topic = next((word for word in argv[1:] if word in COMMANDS), None)
        print(parser(topic).format_help().rstrip() if topic else overview())
        return output.OK
    if argv[:1] == ["--version"]:
        print(f"kaizen {import_module('importlib.metadata').version('kaizen-runner')}")
        return output.OK
    try:
        args = parse(argv)
        module, function = COMMANDS[args.command].handler.split(":")
        return int(getattr(import_module(f"kaizen.cli.{module}"), function)(args))
    except UsageError as error:
        code, message = output.USAGE, str(error)
    except KaizenError as error:
        code, message = output.REFUSED, str(error)
    except KeyboardInterrupt as interrupt:  # a command that held a run has noted how that carries on
        code, message = output.INTERRUPTED, " ".join(["Interrupted.", *getattr(interrupt, "__notes__", ())])
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        code, message = output.REFUSED, f"{where}{error.strerror or error}. Nothing is lost: mend that, and try again."
    output.fail(message, "--json" in argv)
    return code
