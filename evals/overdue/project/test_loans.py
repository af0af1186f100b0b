import unittest
from datetime import date

from loans import Loan, out


class LoansTest(unittest.TestCase):
    def test_a_returned_book_is_not_out(self):
        due = date(2020, 3, 1)
        self.assertEqual(out([Loan("Emma", due), Loan("Ulysses", due, returned=True)]), ["Emma"])
