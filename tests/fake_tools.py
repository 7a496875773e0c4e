"""Stand-ins for LLVM's programs that misbehave on purpose."""

import sys
import time

import psutil

HANGS = "import time; time.sleep(600)"
CRASHES = "import os; os.abort()"
FLOODS = "import sys\nwhile True: sys.stderr.write('x' * 65536); print('x' * 65536)"


def fake_tool(folder, name, code="", release=22):
    """A program that runs the Python `code`, unless it is asked for its version."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    version = f"if '--version' in sys.argv: print('LLVM version {release}.1.0'); sys.exit()"
    path.write_text(f"#!{sys.executable} -IS\nimport sys\n{version}\n{code}\n")
    path.chmod(0o755)
    return str(path)


def hangs_with_a_child(record):
    """Code that writes the ids of both its processes to the file `record`."""
    return (
        "import os, time\n"
        "if child := os.fork():\n"
        f"    open({f'{record}.new'!r}, 'w').write(f'{{os.getpid()}} {{child}}')\n"
        f"    os.rename({f'{record}.new'!r}, {str(record)!r})\n"
        "time.sleep(600)"
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_ended(record):
    wait_until(lambda: not any(map(_is_running, map(int, record.read_text().split()))))


def _is_running(process):
    try:
        return psutil.Process(process).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
