"""The test that `llvm-reduce` runs on each candidate. It asks the ll-lsp that started it.

That one has its rules loaded already, which takes far longer than a test.
"""

import os
import socket
import sys

if __name__ == "__main__":
    address, candidate = sys.argv[1:]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(os.fsencode(os.path.abspath(candidate)))
        connection.shutdown(socket.SHUT_WR)
        sys.exit(connection.recv(1) != b"y")
