"""Reads the manual's Markdown: its links, and its examples."""

import re


def links_of(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def anchors_of(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def dead_links(pages):
    def alive(page, link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    return [f"{page}: {link}" for page in pages for link in links_of(page) if not alive(page, link)]


def examples_of(page):
    """(command, output) of each prompt in the `console` blocks.

    A command goes on over the next lines while a quote is open, or up to the END of its input.
    """
    examples = []
    for block in re.findall(r"^```console\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            shape = r".*<<'?END'?\n(?s:.*?)^END\n|(?:'[^']*'|[^'\n])*\n"
            command = re.match(shape, example, re.MULTILINE)[0]
            examples.append((command, example.removeprefix(command)))
    return examples


def shows(shown, printed):
    """Whether `printed` is what the manual shows, where … stands for anything."""
    pattern = ".*".join(re.escape(part) for part in re.split(r" *… *", shown.strip()))
    return re.fullmatch(pattern, printed.strip(), re.DOTALL) is not None
