import re


class NoAnswer(Exception):
    pass


def words(text):
    return re.findall(r"\w+(?:'\w+)*", text)


def count(text):
    return len(words(text))


def longest(text):
    if not words(text):
        raise NoAnswer("there are no words")
    return max(words(text), key=len)


COMMANDS = {"count": count, "longest": longest}
