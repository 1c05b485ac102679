"""The site, in headless Chromium."""

import os
import shutil

import pytest
from harness import EPOCH, START, creator, registry, table
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

TITLE = "</script><img src=x onerror=alert(1)>=1+1"


@pytest.fixture
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("chromedriver is not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync"] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


def test_a_builder_looks_up_an_address_and_opens_a_game(desk, browser):
    games = [{**game, "title": TITLE} if game["id"] == 2 else game for game in registry(3)]
    desk.state(games=games, balance=3 * 10**18)
    desk.settle(desk.write("day.csv", table([(START, "player-one", 1, 600), (START, "player-two", 2, 300)])))
    desk.state(games=games, balance=3 * 10**18, reserved=3 * 10**18, settled_epochs=[EPOCH])
    desk.run("report", "--out", "site", "--state", "state.json")
    assert not any(b"player-" in content for content in desk.files("site").values())

    def shows(text):
        WebDriverWait(browser, 60).until(lambda _: text in browser.find_element(By.ID, "page").text)

    browser.get((desk.folder / "site" / "index.html").as_uri())
    shows("2025-12-24")
    browser.find_element(By.ID, "query").send_keys(creator(2), Keys.ENTER)
    shows("1,000,000,000,000,000,000 wei")
    assert browser.find_element(By.TAG_NAME, "code").get_attribute("textContent").split()[-1] \
        in desk.bundle()["creators.csv"].decode()
    browser.find_element(By.CSS_SELECTOR, 'a[href="#/game/2"]').send_keys(Keys.ENTER)
    shows("Rank 2, with 33.33% of the pot")
    assert browser.find_element(By.TAG_NAME, "h1").text == TITLE and not browser.find_elements(By.TAG_NAME, "img")
    assert len(browser.find_elements(By.TAG_NAME, "svg")) == 3
    browser.get(browser.current_url.split("#")[0] + f"#/epoch/{EPOCH}")
    shows("Minutes played by hour")
    assert browser.get_log("browser") == []
