// A wallet for the tests, which passes calls on to anvil. It starts on another chain, and does not know this one.
const wallet = { chain: "0x1", known: ["0x1"], refuses: false, asked: [] };
const failure = (code, message) => Object.assign(new Error(message), { code });

async function request({ method, params = [] }) {
  wallet.asked.push(method);
  if (method === "eth_chainId") return wallet.chain;
  if (method === "eth_requestAccounts") return [wallet.account];
  if (method === "wallet_addEthereumChain") {
    wallet.known.push(params[0].chainId);
    return null;
  }
  if (method === "wallet_switchEthereumChain") {
    if (!wallet.known.includes(params[0].chainId)) throw failure(4902, "Unrecognized chain ID");
    wallet.chain = params[0].chainId;
    return null;
  }
  if (wallet.chain !== "0x1237") throw failure(-32603, "This is another chain");
  if (method === "eth_sendTransaction" && wallet.refuses) throw failure(4001, "User rejected the request.");
  const answer = await (await fetch("/rpc", { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }) })).json();
  if (answer.error) throw failure(answer.error.code, answer.error.message);
  return answer.result;
}

const announce = () => dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail: { info: { uuid: "1", name: "Test Wallet" }, provider: { request } } }));
window.testWallet = wallet;
addEventListener("eip6963:requestProvider", announce);
announce();
