"""Saved games that outlast patches and releases. A save holds what play has changed, and no tuning.

| File       | Job                                                                        |
|------------|----------------------------------------------------------------------------|
| archive.py | Plain data and arrays as checksummed bytes                                 |
| saving.py  | From a world to that data                                                  |
| loading.py | And back, into a world that may have been patched since                    |
| cast.py    | Matching guards, targets and cameras by name                               |
| records.py | Their records, field by field                                              |
| parts.py   | The level's doors, lamps and boxes                                         |
| working.py | Paths, beliefs and other working state, for a game that is just as it was  |
"""
