"""A model of a disk that loses power. It follows a run's system calls, and keeps only what was synced for certain.

Of the rest, each sector of each write, and each change to a folder, may or may not have arrived."""

import os
import re
import subprocess

from harness import PROGRAM

SECTOR = 512
CALLS = "%file,write,writev,pwrite64,pwritev,lseek,ftruncate,fsync,fdatasync,close,sendto"


class Node:
    """A file's bytes or a folder's entries, with the changes that are not yet synced."""

    def __init__(self, content):
        self.synced, self.changes = content, []

    @classmethod
    def load(cls, path):
        return cls({item.name: cls.load(item) for item in path.iterdir()} if path.is_dir() else path.read_bytes())

    def content(self, arrives=lambda: True):
        content = dict(self.synced) if isinstance(self.synced, dict) else bytearray(self.synced)
        for change in self.changes:
            if not arrives():
                continue
            if isinstance(change, dict):
                content.update(change)
            else:
                offset, data = change
                content.extend(bytes(max(offset - len(content), 0)))
                content[offset:offset + len(data) if data else None] = data
        return content

    def sync(self):
        self.synced, self.changes = self.content(), []

    def save(self, path, arrives):
        content = self.content(arrives)
        if not isinstance(content, dict):
            return path.write_bytes(content)
        path.mkdir()
        for name, node in content.items():
            if node:
                node.save(path / name, arrives)


class Disk:
    def __init__(self, folder):
        self.folder, self.root, self.open = folder, Node.load(folder), {}

    def place(self, path):
        """The folder that holds a path, and its name there. No folder for a path elsewhere."""
        parts = ["top", *os.path.relpath(self.folder / os.fsdecode(path), self.folder).split("/")]
        *folders, name = [part for part in parts if part != "."]
        node = Node({"top": self.root})
        for part in folders:
            node = node and node.content().get(part)
        return node, name

    def write(self, fd, data, offset):
        node, flags, position, _ = self.open[fd]
        at = position if offset is None else offset
        self.open[fd][2] += len(data) if offset is None else 0
        before = len(node.changes)
        while data:
            size = SECTOR - at % SECTOR
            node.changes.append((at, data[:size]))
            at, data = at + size, data[size:]
        if "SYNC" in flags:
            node.changes, written = node.changes[:before], node.changes[before:]
            alone = Node(node.synced)
            alone.changes = written
            node.synced = alone.content()

    def follow(self, thread, call, arguments, texts, result):
        """Says whether the call changed the disk."""
        fd = arguments.split(",")[0]
        folder, name = self.place(texts[0]) if re.match("open|mkdir|rename|unlink|rmdir", call) else (None, None)
        node = folder and folder.content().get(name)
        if call.startswith("open") and folder:
            if not node:
                folder.changes.append({name: (node := Node(b""))})
            node.changes += [(0, b"")] * ("O_TRUNC" in arguments)
            self.open[str(result)] = [node, arguments, 0, thread]
            return "O_CREAT" in arguments
        if call.startswith("rename") and folder:
            target, new_name = self.place(texts[1])
            left = {name: target.content().get(new_name) if "EXCHANGE" in arguments else None}
            target.changes.append({**(left if target is folder else {}), new_name: node})
            folder.changes += [left] * (target is not folder)
        elif folder:
            folder.changes.append({name: Node({}) if call.startswith("mkdir") else None})
        elif fd not in self.open:
            return False
        elif "write" in call:
            self.write(fd, b"".join(texts)[:result], int(arguments.split()[-1]) if call[0] == "p" else None)
        elif "sync" in call:
            self.open[fd][0].sync()
        elif call == "ftruncate":
            self.open[fd][0].changes.append((int(arguments.split()[-1]), b""))
        else:
            self.open[fd][2] = result if call == "lseek" else self.open[fd][2]
            # A close may be logged after another thread has been given its number.
            self.open.pop(fd) if call == "close" and self.open[fd][3] == thread else None
            return False
        return True


def trace(desk, command, log):
    """Runs the command, and yields the disk after each change to it, with all that the run had sent or printed."""
    disk, said = Disk(desk.folder), b""
    # All threads, but not the worker, and each call on one line.
    subprocess.run(["strace", "-f", "-b", "execve", "-z", "-qq", "-o", log, "-xx", "-s", "9999999",
                    "-e", f"trace={CALLS}", "-e", "abbrev=none", PROGRAM, *map(str, command)],
                   cwd=desk.folder, check=True, stdout=subprocess.DEVNULL)
    for thread, call, arguments, result in re.findall(r"^(\d+) +(\w+)\((.*)\) += (\d+)", log.read_text(), re.M):
        texts = [bytes.fromhex(text.replace("\\x", "")) for text in re.findall(r'"([^"]*)"', arguments)]
        speaks = call == "sendto" or call == "write" and arguments.startswith("1,")
        said += b"".join(texts) * speaks
        if speaks or disk.follow(thread, call, arguments, texts, int(result)):
            yield disk, said
