"""`podium` in a process of its own that is killed, with its children, at a chosen moment.

A moment is the start of a program, of a write to a file, or of a statement that changes the journal. The process is
forked, because starting Python takes most of a command's time and holds nothing to lose.
"""

import io
import multiprocessing
import os
import signal
import sqlite3
import sys
import threading
from typing import NamedTuple

from podium.__main__ import main


class Fate(NamedTuple):
    code: int
    output: str
    moments: int


def podium(folder, arguments, stdin, fatal=0, delay=0):
    """The kill comes `delay` seconds after moment number `fatal`."""
    context = multiprocessing.get_context("fork")
    moments, output = context.RawValue("i"), folder.with_suffix(".output")

    def die():
        os.killpg(os.getpid(), signal.SIGKILL)

    def moment():
        moments.value += 1
        if moments.value == fatal:
            threading.Timer(delay, die).start() if delay else die()

    def run():
        os.setsid()
        os.chdir(folder)
        sys.argv, sys.stdin = ["podium", *arguments], io.TextIOWrapper(io.BytesIO(stdin.encode()))
        sys.stdout = output.open("w")
        _watch(moment)
        main()

    process = context.Process(target=run)
    process.start()
    process.join()
    return Fate(process.exitcode, output.read_text(), moments.value)


def _watch(moment):
    plain_connect = sqlite3.connect

    def audit(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("subprocess.Popen", "os.rename", "os.link"):
            moment()

    def connect(*arguments, **options):
        db = plain_connect(*arguments, **options)
        db.set_trace_callback(lambda sql: (db.total_changes or sql.startswith(("INSERT", "CREATE"))) and moment())
        return db

    sqlite3.connect = connect
    sys.addaudithook(audit)
