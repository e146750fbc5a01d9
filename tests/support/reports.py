"""A run's report in each format, read as its audience would."""

import json
from html.parser import HTMLParser

FORMATS = ("md", "json", "html", "sarif")


def show(driver, form="md", *run):
    result = driver.podium("show", *run, "--format", form)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if form in ("json", "sarif") else result.stdout


def everything(driver):
    return {form: str(show(driver, form)) for form in FORMATS}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data
