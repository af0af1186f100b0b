import unittest

from commands import count


class CommandsTest(unittest.TestCase):
    def test_punctuation_is_no_word(self):
        self.assertEqual(count("Well - it's late."), 3)
