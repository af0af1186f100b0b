import unittest

from cart import total


class DiscountTest(unittest.TestCase):
    def test_the_ends_of_the_range(self):
        self.assertEqual([total([(250, 2)]), total([(250, 2)], 0), total([(250, 2)], 100)], [500, 500, 0])

    def test_half_a_cent_of_discount_rounds_up(self):
        self.assertEqual([total([(cents, 1)], percent_off=10) for cents in (104, 105, 115)], [94, 94, 103])

    def test_the_total_is_whole_cents(self):
        self.assertIsInstance(total([(100, 1)], 50), int)

    def test_other_percentages_are_refused(self):
        for percent in (-1, 101):
            with self.assertRaises(ValueError):
                total([(100, 1)], percent)
