package bridge

import (
	"encoding/binary"
	"slices"

	"github.com/stormvane/stormvane/bridge/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

const taskBytes, executorBytes = 4, 8

// executorsFrom turns stray bytes at the end into an executor that no snapshot accepts.
func executorsFrom(packed wire.Executors) (executors []scheduler.Executor) {
	task := func(at int) int { return int(int32(binary.BigEndian.Uint32(packed[at:]))) }
	executors = slices.Grow(executors, len(packed)/executorBytes)
	for at := 0; at+executorBytes <= len(packed); at += executorBytes {
		executors = append(executors, scheduler.Executor{FirstTask: task(at), LastTask: task(at + taskBytes)})
	}
	if len(packed)%executorBytes != 0 {
		executors = append(executors, scheduler.Executor{LastTask: -1})
	}
	return executors
}

func wireExecutors(executors []scheduler.Executor) wire.Executors {
	packed := make([]byte, 0, len(executors)*executorBytes)
	for _, e := range executors {
		packed = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(packed, uint32(e.FirstTask)), uint32(e.LastTask))
	}
	return packed
}
