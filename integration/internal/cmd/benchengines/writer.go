package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// topicWriter makes its own batches. A client's work for each record would take the CPU from the fastest engines.
type topicWriter struct{ *kgo.Client }

func newTopicWriter(broker string) (*topicWriter, error) {
	// Later requests name a topic by its id.
	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.MaxVersions(kversion.V3_9_0()))
	return &topicWriter{client}, err
}

// write deals the keys out to the partitions.
func (w *topicWriter) write(ctx context.Context, keys []uint32, millis int64) error {
	if len(keys) == 0 {
		return nil
	}
	to := kmsg.ProduceRequestTopic{Topic: topic}
	for partition := range min(parallelism, len(keys)) {
		share := keys[partition*len(keys)/min(parallelism, len(keys)) : (partition+1)*len(keys)/min(parallelism, len(keys))]
		to.Partitions = append(to.Partitions, kmsg.ProduceRequestTopicPartition{Partition: int32(partition), Records: batchOf(share, millis)})
	}
	request := kmsg.NewPtrProduceRequest()
	request.Acks, request.Topics = -1, []kmsg.ProduceRequestTopic{to}
	reply, err := request.RequestWith(ctx, w)
	if err != nil {
		return err
	}
	for _, partition := range reply.Topics[0].Partitions {
		if err := kerr.ErrorForCode(partition.ErrorCode); err != nil {
			return fmt.Errorf("the broker refused records: %w", err)
		}
	}
	return nil
}

func batchOf(keys []uint32, millis int64) []byte {
	// A batch's length counts from the first of these places, and its checksum lies between the other two.
	const lengthFrom, checksumAt, checksumFrom, none = 12, 17, 21, -1
	records := make([]byte, 0, 16*len(keys))
	var digits, record []byte
	for i, key := range keys {
		digits = strconv.AppendUint(digits[:0], uint64(key), 10)
		// A record has its attributes, its time and offset within the batch, a key, a value and a count of headers.
		record = binary.AppendVarint(binary.AppendVarint(append(record[:0], 0, 0), int64(i)), none)
		record = append(append(binary.AppendVarint(record, int64(len(digits))), digits...), 0)
		records = append(binary.AppendVarint(records, int64(len(record))), record...)
	}
	batch := (&kmsg.RecordBatch{
		Magic: 2, PartitionLeaderEpoch: none, LastOffsetDelta: int32(len(keys) - 1), FirstTimestamp: millis, MaxTimestamp: millis,
		ProducerID: none, ProducerEpoch: none, FirstSequence: none, NumRecords: int32(len(keys)), Records: records,
	}).AppendTo(nil)
	binary.BigEndian.PutUint32(batch[lengthFrom-4:], uint32(len(batch)-lengthFrom))
	binary.BigEndian.PutUint32(batch[checksumAt:], crc32.Checksum(batch[checksumFrom:], crc32.MakeTable(crc32.Castagnoli)))
	return batch
}
