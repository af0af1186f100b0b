"""A restaurant bill. All amounts are whole cents."""


def total(prices):
    return sum(prices)


def with_tip(cents, percent):
    return cents + (cents * percent + 50) // 100
