from kaizen.cli.main import script

script()
