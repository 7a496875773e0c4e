"""Two versions of a module, for the tests of the server and the editors."""

import subprocess

OLD = """\
define i32 @f(i32 %0) {
  %2 = mul i32 %0, 1
  %3 = add i32 %0, 7
  %4 = sub i32 %3, %0
  ret i32 %4
}
"""
NEW = """\
define i32 @f(i32 %0) {
  %2 = add i32 %0, 7
  %3 = sub i32 %0, %2
  ret i32 %3
}
"""
ALIGNED = """\
define i32 @f(i32 %0) {
  %old.2 = mul i32 %0, 1
  %2 = add i32 %0, 7
  %3 = sub i32 %2, %0
  ret i32 %3
}
"""


def git(folder, *arguments):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def commit(path, text):
    """Makes the file's folder a repository."""
    path.write_text(text)
    for arguments in ["init"], ["add", path.name], ["commit", "-m", "Add"]:
        git(path.parent, *arguments)
