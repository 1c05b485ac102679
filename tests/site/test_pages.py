"""The site, in headless Chromium and Firefox."""

import os
import pty
import subprocess

import pytest
from harness import EPOCH, PROGRAM, START, creator, registry, sets, table
from localchain import OTHER_KEY, tool
from visitor import Visitor, start_browser

TITLES = ["2048", "</script><img src=x onerror=alert(1)>=1+1", "Pokémon " + "Adventure" * 9, "Bob’s Game", "Twin",
          "Twin", "1"]
BUILDER = f"0x{0xb0b:040x}"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request):
    started = start_browser(request.param)
    yield started
    started.quit()


@pytest.fixture
def visitor(driver):
    own = Visitor(driver)
    yield own
    own.leave()


@pytest.fixture
def days(desk):
    """A settled day, a planned one without game 2, and one by --weights."""
    games = [{**game, "title": title} for game, title in zip(registry(9), TITLES + ["Idle", "Idle too"])]
    desk.state(games=games, balance=9 * 10**18)
    rows = [(START, "player-one", 1, 600), (START, "player-two", 2, 300), (START, "player-one", 3, 5),
            (START + 86400, "player-one", 1, 600), (START + 86400, "player-one", 3, 600)]
    desk.settle(desk.write("day.csv", table(rows)), "--amount", "3eth")
    desk.settle("--amount", "2eth", epoch=EPOCH + 1)
    desk.settle("--amount", "1eth", "--weights", desk.write("w.csv", "game_id,weight\n1,2\n4,1\n"), epoch=EPOCH + 2)
    desk.state(games=games, balance=9 * 10**18, reserved=3 * 10**18, settled_epochs=[EPOCH])
    desk.run("report", "--out", "site", "--state", "state.json")
    return desk


@pytest.fixture
def settled(due):
    due.chain.send("transferGame(uint256,address)", 1, BUILDER, sender=due.chain.people[0])
    due.configure(rule__preset="fair", site__rpc=due.chain.url)
    due.nightly()
    due.run("report", "--out", "site")
    return due


def balance(rig):
    return int(rig.chain.rpc("eth_getBalance", BUILDER, "latest"), 16)


def test_from_an_address_to_eth_in_its_balance(settled, visitor):
    rig = settled
    visitor.host(rig.folder / "site", rig.chain)
    visitor.looks_up(BUILDER, "Ready to claim", "Claim it before 2026-03-25", "No wallet was found")
    visitor.gets_wallet(rig.chain.people[1])
    visitor.driver.execute_script("testWallet.refuses = true")
    visitor.presses("Claim with Test Wallet", "You declined")
    visitor.driver.execute_script("testWallet.refuses = false")
    rig.chain.send("pause()")
    visitor.presses("Claim with", "The vault would refuse this")
    rig.chain.send("unpause()")
    assert balance(rig) == 0
    visitor.presses("Claim with", "went to the creator")
    assert balance(rig) == int(rig.claims(rig.epoch)[0]["share"]) > 0

    settling = rig.json("statement", "--creator", BUILDER)["rewards"][0]["settle_transaction"]
    visitor.looks_up("2025-12-24", "The rule on this day", "budget is 120 minutes", settling, "manifest.json")
    visitor.presses("Check this day", "This day checks out", "The chain has these weights", "cannot prove")
    for command in visitor.find("section:last-child code"):
        subprocess.run(command.text, shell=True, check=True, cwd=rig.folder / "telemetry", capture_output=True,
                       env={**os.environ, "PATH": f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}", "no_proxy": "*"})
    audit = rig.folder / f"site/view/epoch-{rig.epoch}/audit.csv"
    audit.write_text(audit.read_text().replace(",24,", ",25,", 1))
    visitor.presses("Check this day", "does NOT check out: audit.csv")


def test_the_command_works_as_printed_and_lost_money_shows_as_lost(settled, visitor):
    rig = settled
    visitor.host(rig.folder / "site")
    visitor.looks_up(BUILDER, "Send it yourself")
    code = visitor.find("code")[0]
    code.send_keys("")
    assert visitor.driver.execute_script("return `${getSelection()}`") == code.text
    child, terminal = pty.fork()
    if child == 0:
        os.execvpe("sh", ["sh", "-c", code.text], {"PATH": f"{os.path.dirname(tool('cast'))}:/bin"})
    assert b"private key" in os.read(terminal, 100)
    os.write(terminal, OTHER_KEY.encode() + b"\n")
    assert os.waitpid(child, 0)[1] == 0 and balance(rig) > 0
    os.close(terminal)

    rig.chain.wait_days(91)
    rig.chain.send("sweepUnclaimed(uint256)", rig.epoch)
    rig.run("sync")
    rig.chain.send("transferGame(uint256,address)", 2, BUILDER, sender=rig.chain.people[0])
    rig.run("sync")
    rig.run("report", "--out", "site")
    visitor.looks_up(rig.chain.people[0], "Lost", "lost: swept", "(transferred)", "nothing to claim")
    assert [cell.text for cell in visitor.find("td[data-label=Earned]")] == ["0.000000 ETH"] * 2
    visitor.looks_up(BUILDER, "0.150000 ETH", "claimed")
    assert "Lost" not in visitor.text()


def test_a_builder_reads_the_site_from_disk(days, visitor):
    assert not any(b"player-" in content for content in days.files("site").values())
    visitor.driver.get((days.folder / "site/index.html").as_uri())
    visitor.looks_up(creator(2), "1,000,000,000,000,000,000 wei")
    assert visitor.find("code")[0].text.split()[-1] in days.bundle()["creators.csv"].decode()
    visitor.opens("#/game/2", "Rank 2, with 33.33% of the pot", "cap of 120", "no play and no share on 2025-12-26")
    assert visitor.find("h1")[0].text == TITLES[1] and not visitor.find("img") and len(visitor.find("svg")) == 3
    visitor.opens("#/game/2/99999", "no plan and no settlement for “99999”")
    assert "Rank 2" not in visitor.text()
    visitor.looks_up(creator(1), "2.000000 ETH")
    assert [cell.text for cell in visitor.find("td[data-label='Days paid'], td[data-label=Earned]")] \
        == ["1", "2.000000 ETH"]
    visitor.opens("#/game/1/2025-12-26", "platform's own formula", "Highest: 2.000000 ETH", "0.666666 ETH")
    assert visitor.find("td[data-label=Players]")[0].text == "unknown"
    visitor.opens(f"#/epoch/{EPOCH}", "Minutes played by hour", "Played, and not paid", "Reserved: settled")
    visitor.presses("Check this day", "This day checks out")
    visitor.opens(f"#/epoch/{EPOCH + 1}", "not settled on chain yet")
    visitor.find("input[type=file]")[0].send_keys("\n".join(map(str, (days.folder / f"out/epoch-{EPOCH}").iterdir())))
    visitor.sees("does NOT check out: the bundle is for another day")


def test_search(days, visitor):
    visitor.host(days.folder / "site")
    for query, found in [("2048", "Game 1,"), ("pokemon", "Game 3,"), ("Bob's", "Game 4,"),
                         (str(EPOCH + 1), "Epoch 20447"),
                         ("2025-12-24", "Epoch 20446"), ("twin", "Twin (game 6)"), ("50%", "Nothing found"),
                         ("1", "closest")]:
        visitor.looks_up(query, found)
    assert [cell.text for cell in visitor.find("td[data-label=Id]")] == ["7", "1", "2"]
    visitor.opens("#/search/50%", "fits “50%”")


def test_an_open_tab_survives_a_new_site_a_cache_and_a_failed_load(days, visitor):
    visitor.host(days.folder / "site")
    visitor.looks_up(creator(1), "2025-12-26")
    days.state(games=registry(9), block=101, timestamp=START + 9 * 86400, balance=9 * 10**18)
    days.settle(days.write("more.csv", table([(START + 4 * 86400, "p", game, 600) for game in (1, 8)])), epoch=EPOCH
                + 4)
    days.run("report", "--out", "site")
    visitor.looks_up(creator(1), "2025-12-28")
    view = days.folder / "site/view/game-8.js"
    view.rename(view.with_suffix(".away"))
    visitor.looks_up(creator(8), "could not be loaded")
    view.with_suffix(".away").rename(view)
    visitor.presses("Try again", "2025-12-28")


def test_a_phone(days, visitor):
    """In a frame, since neither browser makes a window that narrow."""
    days.write("site/phone.html", '<iframe src="index.html" width="320" height="600" frameborder="0"></iframe>')
    visitor.host(days.folder / "site")
    visitor.driver.get(visitor.driver.current_url + "phone.html")
    visitor.driver.switch_to.frame(0)
    for route, part in [("#/", "Days"), (f"#/creator/{creator(2)}", "History"), (f"#/epoch/{EPOCH + 1}", TITLES[2]),
                        ("#/search/twin", "closest"), ("#/game/1", "By day")]:
        visitor.opens(route, part)
        page = visitor.find("html")[0]
        assert page.get_property("scrollWidth") <= page.get_property("clientWidth")
    assert visitor.find("td[data-label=Rank]")[0].is_displayed()
    visitor.find(f"a[href='#/game/1/{EPOCH}']")[0].click()
    visitor.sees("How 2025-12-24 was worked out")
    assert abs(visitor.driver.execute_script("return document.getElementById('chosen').getBoundingClientRect().top")) \
        < 2
    visitor.driver.switch_to.default_content()


def test_report_writes_only_what_was_played_and_what_changed(days):
    def report(*options):
        before = {path: path.stat().st_mtime_ns for path in (days.folder / "site").rglob("*.*")}
        days.run("report", "--out", "site", *options)
        return {path.name for path in (days.folder / "site").rglob("*.*")
                if before.get(path) != path.stat().st_mtime_ns}

    assert {name for name in days.files("site/data") if "game" in name} == {f"game-{n}.json" for n in (1, 2, 3, 4)}
    assert report("--state", "state.json") == set()
    days.write("site/data/notes.json", "{}")
    days.settle("--discard", epoch=EPOCH + 2)
    assert report("--state", "state.json") == {"game-1.json", "game-1.js", "index.json", "index.js", "version.js"}
    left = days.files("site")
    assert "data/notes.json" in left and not any(str(EPOCH + 2) in name or "game-4" in name for name in left)
    days.run("report", "--out", "site", *sets(chain__rpc="http://127.0.0.1:1/SECRET"))
    assert not any(b"SECRET" in content for content in days.files("site").values())
