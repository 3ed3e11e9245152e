"""Headless Chromium with the screen of a small phone."""

import shutil
from contextlib import suppress

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from tests.links.linked import PASSWORD
from tests.waiting import wait_until

WIDTH = 360
FLAGS = (
    "--headless=new",
    "--no-sandbox",  # it cannot start one as root, as in a container
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


class Phone:
    def __init__(self):
        program, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not (program and driver):
            pytest.skip("chromium and chromium-driver are not both installed")
        options = webdriver.ChromeOptions()
        options.binary_location, options.accept_insecure_certs = program, True
        for flag in FLAGS:
            options.add_argument(flag)
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": WIDTH, "height": 740}})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(driver))

    def close(self):
        self.driver.quit()

    def log_in(self, url):
        self.url = url
        self.open("/")
        self.type("login", "admin")
        self.type("password", PASSWORD)
        self.tap("Log in")
        self.wait_for("Latest events")

    def open(self, path):
        self.driver.get(self.url + path)

    def type(self, field, text):
        box = self.driver.find_element(By.NAME, field)
        box.clear()
        box.send_keys(text)

    def tap(self, label):
        path = f'//*[self::button or self::summary][starts-with(., "{label}")]'
        self.driver.find_element(By.XPATH, path).click()

    def run(self, script):
        return self.driver.execute_script(f"return {script}")

    def wait_for(self, text):
        def is_shown():
            with suppress(WebDriverException):  # between two pages
                return text in self.run("document.readyState == 'complete' ? document.body.innerText : ''")

        wait_until(is_shown)

    def fits(self):
        return self.run("document.documentElement.scrollWidth") <= WIDTH
