"""The library's day, which is not the server's."""

from datetime import datetime, timedelta, timezone

ZONE = timezone(timedelta(hours=13))


def now():
    return datetime.now(timezone(timedelta()))


def today():
    return now().astimezone(ZONE).date()
