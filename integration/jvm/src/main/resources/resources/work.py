"""A bolt that passes each number on, after so many microseconds of CPU time and of sleep."""

import sys
import time

import storm

CPU_SECS, SLEEP_SECS = (int(micros) / 1e6 for micros in sys.argv[1:])


class Work(storm.BasicBolt):  # type: ignore[misc]
    def process(self, tup: storm.Tuple) -> None:
        until = time.process_time() + CPU_SECS
        while time.process_time() < until:
            pass
        time.sleep(SLEEP_SECS)
        storm.emit([tup.values[0]])


Work().run()
