import unittest

import bill


class BillTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(bill.total([1250, 480]), 1730)

    def test_tip_is_rounded_to_a_cent(self):
        self.assertEqual(bill.with_tip(1730, 15), 1990)
