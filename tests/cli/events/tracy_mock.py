"""Usage: tracy_mock.py PROTOCOL SCENE. Plays a Tracy client on TRACY_PORT, with a tick of 2 ns.

Like a real one under TRACY_NO_EXIT, it exits only once it has been connected to."""
import os
import socket
import struct
import sys

PROTOCOL, SCENE = int(sys.argv[1]), sys.argv[2]
MISSING = [kind for before, kinds in ((76, (52, 103)), (74, (33, 34)), (69, (102,)), (66, (64,)), (64, (85,)))
           if PROTOCOL < before for kind in kinds]
ADDED = (12, 12, 13, 13, 15, 15, 16, 16, 17, 17, 59, 59, 59, 100, 100) if PROTOCOL >= 82 else ()  # after these kinds
TEXTS = {1: b"GC_Mark", 2: b"INFERENCE", 3: b"solve", 9: b"gc.c"}
START, MS = 1000, 500000


def item(kind, layout="", *fields):
    number = kind - sum(missing < kind for missing in MISSING) + sum(added < kind for added in ADDED)
    if ADDED and kind in (15, 17):  # a zone's time comes in 16 bits, or in 32 that count from there
        is_short = fields[0] < 1 << 16
        number, layout = number + 1 + is_short, ("H" if is_short else "I") + layout[1:]
        fields = (fields[0] - (0 if is_short else 1 << 16), *fields[1:])
    return struct.pack("<B" + layout, number, *fields)


def block(data):
    """LZ4 of literals alone."""
    more = len(data) - 15
    head = bytes([len(data) << 4]) if more < 0 else b"\xf0" + b"\xff" * (more // 255) + bytes([more % 255])
    return struct.pack("<I", len(head + data)) + head + data


def enter(after, fiber):
    return item(58, "qQI" + ("4x" if PROTOCOL >= 69 else ""), after, fiber, 7)


# GC_Mark takes 3 ms. INFERENCE takes 10 on a fiber, while solve, on another, takes 4 and allocates 64 bytes.
EVENTS = b"".join((
    item(62, "I", 7), item(98, "16x" if PROTOCOL >= 69 else "12x"), item(48, "22x" if PROTOCOL >= 74 else "19x"),
    item(15, "qQ", START, 1), item(17, "q", 3 * MS), enter(MS, 100), item(15, "qQ", MS, 2), enter(MS, 200),
    item(15, "qQ", MS, 3), item(25, "qIQI2x", START + 8 * MS, 7, 4096, 64), item(17, "q", 4 * MS), enter(MS, 100),
    item(17, "q", 3 * MS)))


def accept(server):
    while True:
        peer = server.accept()[0]
        if peer.recv(12, socket.MSG_WAITALL) == b"TracyPrf" + struct.pack("<I", PROTOCOL):
            return peer
        with peer:
            peer.sendall(b"\2")


def answer(peer):
    while len(question := peer.recv(13, socket.MSG_WAITALL)) == 13 and question[0]:
        kind, key, _ = struct.unpack("<BQI", question)
        text = b"worker" if kind == 2 else TEXTS[key]
        peer.sendall(block(item(74, "QQQI3x", key, key, 9, 10 * key) if kind == 3
                           else item(103 + kind, "QH", key, len(text)) + text))
        if key == 3 and kind == 1 and SCENE != "whole":
            peer.sendall(block(item(15, "qQ", MS, 1) + (b"\xee" if SCENE == "nonsense" else b"")))
            peer.shutdown(socket.SHUT_WR)


with socket.create_server(("127.0.0.1", int(os.environ["TRACY_PORT"]))) as listener, accept(listener) as connection:
    print(os.environ.get("JULIA_WAIT_FOR_TRACY"), os.environ.get("JULIA_TIMING_SUBSYSTEMS"), flush=True)
    on_demand = PROTOCOL == 63  # as Julia's is
    welcome = struct.pack("<dqq" + ("8x" if PROTOCOL < 76 else "") + "24xQ8x?17x64s1024x", 2, START, START, os.getpid(),
                          on_demand, b"julia") + (struct.pack("<8xq", START) if on_demand else b"")
    connection.sendall(b"\1" + welcome + block(EVENTS) + (block(item(60)) if SCENE == "whole" else b""))
    if PROTOCOL <= 82:
        answer(connection)
