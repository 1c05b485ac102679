"""An anvil on loopback with the stand-in contract on it, and a proxy that can misbehave in front of it."""

import functools
import http.client
import json
import re
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from model import keccak256

HERE = Path(__file__).resolve().parent
MULTICALL = "0xcA11bde05977b3631167028862bE2a173976CA11"
ESCROW = f"0x{0xFEE5:040x}"
DAY = 86400
FIRST_DAY = 20446 * DAY
# The keys of anvil's well-known second and third accounts.
OPERATOR_KEY = "0x59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d"
OTHER_KEY = "0x5de4111afa1a4b94908f83103eb1f1706367c2e68ca870fc3fb9a804cdab365a"


def tool(name):
    """The native program: npm's wrappers exit 0 on failure."""
    return str(next(HERE.glob(f"node_modules/@foundry-rs/{name}-*/bin/{name}")))


def cast(*arguments):
    return subprocess.check_output([tool("cast"), *map(str, arguments)], text=True).strip()


@functools.cache
def contracts():
    request = {"language": "Solidity", "sources": {"StandIn.sol": {"content": (HERE / "StandIn.sol").read_text()}},
               "settings": {"evmVersion": "cancun", "optimizer": {"enabled": True}, "outputSelection": {
                   "*": {"*": ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"]}}}}
    # Into a file, since solc.js cuts its output short on a pipe.
    with tempfile.TemporaryFile("w+") as out:
        subprocess.run(["node", HERE / "node_modules/solc/solc.js", "--standard-json"], input=json.dumps(request),
                       text=True, stdout=out, check=True)
        out.seek(0)
        text = out.read()
    result = json.loads(text[text.index("{"):])
    assert "errors" not in result, result["errors"]
    return result["contracts"]["StandIn.sol"]


def encode(signature, *arguments):
    head, tail = "", ""
    for value in arguments:
        if isinstance(value, (list, bytes)):
            head += f"{32 * len(arguments) + len(tail) // 2:064x}"
            body = value.hex() if isinstance(value, bytes) else "".join(f"{item:064x}" for item in value)
            tail += f"{len(value):064x}" + body + "0" * (-len(body) % 64)
        else:
            head += f"{int(value, 16) if isinstance(value, str) else value:064x}"
    return keccak256(signature.encode())[:10] + head + tail


class Reverted(Exception):
    pass


class Chain:
    def __init__(self, folder, variant="Wide", multicall=True):
        self.variant, self.first_id = variant, int(variant == "Wide")
        self.genesis = 0 if variant == "Wide" else FIRST_DAY - 5 * DAY + 7200
        self.first_epoch = (FIRST_DAY + 10800 - self.genesis) // DAY
        contracts()
        log = folder / "anvil.log"
        with log.open("w") as out:
            self.process = subprocess.Popen(
                [tool("anvil"), "--host", "127.0.0.1", "--port", "0", "--chain-id", "4663", "--hardfork", "cancun",
                 "--timestamp", str(FIRST_DAY + 10800), "--gas-limit", "300000000"], stdout=out)
        while not (listening := re.search(r"Listening on 127.0.0.1:(\d+)\s", log.read_text())):
            assert self.process.poll() is None
            time.sleep(0.01)
        self.port = int(listening[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.owner, self.operator, *self.people = self.rpc("eth_accounts")
        for address, name in [(ESCROW, "FeeEscrow")] + [(MULTICALL, "Multicall")] * multicall:
            self.rpc("anvil_setCode", address, "0x" + contracts()[name]["evm"]["deployedBytecode"]["object"])
        self.rpc("anvil_setBalance", ESCROW, hex(10**24))
        self.address = None
        code = "0x" + contracts()[variant]["evm"]["bytecode"]["object"] + encode("", self.operator, self.genesis)[10:]
        self.address = self.send_data(code)["contractAddress"]
        self.abi = folder / "abi.json"
        self.abi.write_text(json.dumps(contracts()[variant]["abi"] if self.first_id else contracts()[variant]))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def settings(self):
        own = {"epoch.genesis": self.genesis, "chain.field_title": "name", "chain.operator": self.operator}
        return {"chain.rpc": self.url, "chain.contract": self.address, "chain.abi": self.abi, "chain.backoff_ms": 1,
                "chain.requests_per_second": 100000, **(own if self.variant == "Narrow" else {})}

    def post(self, body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("POST", "/", json.dumps(body), {"Content-Type": "application/json"})
        answer = json.load(connection.getresponse())
        connection.close()
        return answer

    def rpc(self, method, *params):
        answer = self.post({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        if "error" in answer:
            raise Reverted(answer["error"])
        return answer["result"]

    def send_data(self, data, sender=None, value=0):
        call = {"from": sender or self.owner, "to": self.address, "data": data, "value": hex(value)}
        gas = int(self.rpc("eth_estimateGas", call), 16)
        sent = self.rpc("eth_sendTransaction", {**call, "gas": hex(gas + 100000)})
        while not (receipt := self.rpc("eth_getTransactionReceipt", sent)):
            time.sleep(0.001)
        assert receipt["status"] == "0x1"
        return receipt

    def send(self, signature, *arguments, sender=None):
        return self.send_data(encode(signature, *arguments), sender)

    def settle(self, epoch, weights, amount):
        return self.send("settle(uint256,uint256[],uint256[],uint256)", epoch, list(weights), list(weights.values()),
                         amount, sender=self.operator)

    def read_many(self, signature, argument_lists):
        answers = self.post([{"jsonrpc": "2.0", "id": number, "method": "eth_call", "params": [
            {"to": self.address, "data": encode(signature, *arguments)}, "latest"]}
            for number, arguments in enumerate(argument_lists)]) if argument_lists else []
        return [int(answer["result"], 16) for answer in sorted(answers, key=lambda answer: answer["id"])]

    def read(self, signature, *arguments):
        return self.read_many(signature, [arguments])[0]

    def publish(self, count=1, creator=None, title=b"A game"):
        self.send("publishMany(uint256,address,bytes)", count, creator or self.people[0], title)

    def fund(self, wei):
        self.send_data("0x", value=wei)

    def balance(self):
        return int(self.rpc("eth_getBalance", self.address, "latest"), 16)

    def nonce(self):
        return int(self.rpc("eth_getTransactionCount", self.operator, "latest"), 16)

    def start_of(self, epoch):
        return self.genesis + epoch * DAY

    def wait_days(self, days=1):
        self.rpc("evm_increaseTime", days * DAY)
        self.rpc("evm_mine")

    def reorg_to(self, snapshot):
        """Replaces the blocks since the snapshot with more of them, all empty."""
        height = int(self.rpc("eth_blockNumber"), 16)
        self.rpc("evm_revert", snapshot)
        self.rpc("anvil_mine", hex(height - int(self.rpc("eth_blockNumber"), 16) + 1), "0x1")


class Proxy:
    """Passes requests on, unless `fault(request)` returns a status and a body to give instead."""

    def __init__(self, chain):
        self.requests, self.fault, proxy = [], lambda request: None, self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                proxy.requests.append(request)
                status, body = proxy.fault(request) or (200, chain.post(request))
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                try:
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(data)))
                    self.end_headers()
                    self.wfile.write(data)
                except ConnectionError:
                    pass

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/v2/SECRETKEY123"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, method, **reply):
        """From now on gives that `result` or `error` for the method."""
        self.fault = lambda request: (200, {"id": request["id"], **reply}) if methods(request) == [method] else None

    def heal(self):
        self.fault = lambda request: None

    def broadcasts(self):
        return [request["params"][0] for request in self.requests if methods(request) == ["eth_sendRawTransaction"]]

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


def methods(request):
    return [call["method"] for call in (request if isinstance(request, list) else [request])]
