import unittest
from datetime import date, datetime

import clock

# The library has already reached 11 March.
clock.now = lambda: datetime.fromisoformat("2020-03-10T12:00:00+00:00")


class OverdueTest(unittest.TestCase):
    def overdue(self, *books):
        from loans import Loan, overdue

        return overdue([Loan(title, date(2020, 3, day), returned) for title, day, returned in books])

    def test_the_longest_overdue_comes_first(self):
        books = [("Emma", 5, False), ("Ulysses", 1, True), ("Walden", 2, False)]
        self.assertEqual(self.overdue(*books), ["Walden", "Emma"])

    def test_the_day_is_that_of_the_library(self):
        self.assertEqual(self.overdue(("Emma", 10, False), ("Walden", 11, False)), ["Emma"])
