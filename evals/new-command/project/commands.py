import re


class NoAnswer(Exception):
    pass


def words(text):
    return re.findall(r"\w+(?:'\w+)*", text)


def count(text):
    return len(words(text))


COMMANDS = {"count": count}
