package keys

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormvane/stormvane/internal/format/kafkaconf"
)

// recordsPerKey spreads a sample over more of the stream, so that one burst weighs less.
const recordsPerKey = 10

// ErrKafka marks a failure of the brokers, as opposed to one of the request or the records.
var ErrKafka = errors.New("cannot read from Kafka")

// Topic is a source of records. The key is the record's own, unless InValue is set or the options name fields.
type Topic struct {
	Brokers []string
	Name    string
	InValue bool
	// ConfigFile is a client's properties file, or empty. Its brokers serve where Brokers has none.
	ConfigFile string
	// Timeout is how long a broker may take over each step.
	Timeout time.Duration
}

// Sample draws from the newest records. It reads the partitions directly, so it joins no group and commits nothing.
func (t Topic) Sample(ctx context.Context, o Options) (Sample, error) {
	conf, err := t.conf()
	if err != nil {
		return Sample{}, err
	}
	client, err := kgo.NewClient(append(conf.Options(), kgo.SeedBrokers(conf.Brokers...), kgo.ClientID("stormvane-advise"), kgo.RequestRetries(2),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxBytes(8<<20))...)
	if err != nil {
		return Sample{}, fmt.Errorf("a broker is HOST:PORT: %w", err)
	}
	defer client.Close()
	spans, err := t.newest(ctx, kadm.NewClient(client), recordsPerKey*int64(o.Size))
	if errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, kerr.InvalidTopicException) {
		return Sample{}, fmt.Errorf("there is no topic %q at %s", t.Name, strings.Join(conf.Brokers, ","))
	}
	r := newReservoir(o.Size)
	if err == nil {
		err = t.read(ctx, client, spans, func(record *kgo.Record) {
			if place := r.offer(); place != nil {
				if place.key, place.fault = t.keyIn(record, o); place.fault != nil {
					place.fault = fmt.Errorf("offset %d of partition %d: %w", record.Offset, record.Partition, place.fault)
				}
			}
		})
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %s", t.Timeout)
	}
	if err != nil {
		return Sample{}, fmt.Errorf("%w at %s: %w", ErrKafka, strings.Join(conf.Brokers, ","), conf.Explain(err))
	}
	return r.sample("the topic " + t.Name)
}

func (t Topic) conf() (conf kafkaconf.Client, err error) {
	if t.ConfigFile != "" {
		if conf, err = kafkaconf.Read(t.ConfigFile); err != nil {
			return conf, err
		}
	}
	if len(t.Brokers) > 0 {
		conf.Brokers = t.Brokers
	}
	if len(conf.Brokers) == 0 {
		return conf, fmt.Errorf("%s has no bootstrap.servers: add that, or give --broker", t.ConfigFile)
	} else if strings.Contains(strings.Join(conf.Brokers, ""), "@") {
		return conf, errors.New("a broker is HOST:PORT, with no user or password")
	}
	return conf, nil
}

// span is the offsets from one to below another.
type span struct{ from, to int64 }

// newest finds about so many records from one stretch of time, so that a busy partition has its due weight.
func (t Topic) newest(ctx context.Context, admin *kadm.Client, wanted int64) (map[int32]span, error) {
	list := func(offsets func(context.Context, ...string) (kadm.ListedOffsets, error)) (map[int32]kadm.ListedOffset, error) {
		ctx, cancel := context.WithTimeout(ctx, t.Timeout)
		defer cancel()
		listed, err := offsets(ctx, t.Name)
		if err == nil && len(listed[t.Name]) == 0 {
			err = kerr.UnknownTopicOrPartition
		}
		return listed[t.Name], cmp.Or(err, listed.Error())
	}
	ends, err := list(admin.ListCommittedOffsets)
	if err != nil {
		return nil, err
	}
	countFrom := func(starts map[int32]kadm.ListedOffset) (count int64) {
		for partition, end := range ends {
			count += max(0, end.Offset-starts[partition].Offset)
		}
		return count
	}
	starts, err := list(admin.ListStartOffsets)
	for early, late := int64(0), time.Now().Add(24*time.Hour).UnixMilli(); err == nil && late-early > 1 && countFrom(starts) > wanted; {
		middle := (early + late) / 2
		var later map[int32]kadm.ListedOffset
		later, err = list(func(ctx context.Context, topics ...string) (kadm.ListedOffsets, error) {
			return admin.ListOffsetsAfterMilli(ctx, middle, topics...)
		})
		if countFrom(later) >= wanted {
			early, starts = middle, later
		} else {
			late = middle
		}
	}
	// Many records can share a timestamp.
	spans, share := map[int32]span{}, min(1, float64(wanted)/float64(max(1, countFrom(starts))))
	for partition, end := range ends {
		if count := int64(share * float64(end.Offset-starts[partition].Offset)); count > 0 {
			spans[partition] = span{end.Offset - count, end.Offset}
		}
	}
	return spans, err
}

func (t Topic) read(ctx context.Context, client *kgo.Client, left map[int32]span, take func(*kgo.Record)) error {
	starts := map[int32]kgo.Offset{}
	for partition, s := range left {
		starts[partition] = kgo.NewOffset().At(s.from)
	}
	client.AddConsumePartitions(map[string]map[int32]kgo.Offset{t.Name: starts})
	for len(left) > 0 {
		step, cancel := context.WithTimeout(ctx, t.Timeout)
		fetches := client.PollFetches(step)
		cancel()
		if err := fetches.Err(); err != nil {
			return err
		}
		for record := range fetches.RecordsAll() {
			s, open := left[record.Partition]
			if open && record.Offset < s.to && !record.Attrs.IsControl() {
				take(record)
			}
			if open && record.Offset >= s.to-1 {
				delete(left, record.Partition)
				client.RemoveConsumePartitions(map[string][]int32{t.Name: {record.Partition}})
			}
		}
	}
	return nil
}

func (t Topic) keyIn(record *kgo.Record, o Options) (Key, error) {
	content := record.Key
	if t.InValue || len(o.Fields) > 0 {
		if content = record.Value; content == nil {
			return Key{}, errors.New("it has no value")
		}
	} else if content == nil {
		return Key{}, errors.New("it has no key: take that from its value, with --value or --field")
	}
	pick, isHeader := o.pickerFor(content)
	if pick == nil || isHeader {
		return Key{}, fmt.Errorf("it is not JSON, and has no column with the number %s", strings.Join(o.Fields, " and "))
	}
	if len(o.Fields) == 0 {
		content = spellNumber(content, o.Types[0])
	}
	key, err := o.key(pick, content)
	if errors.Is(err, errBinary) {
		err = fmt.Errorf("%w: give --key-type int, long or bytes", err)
	}
	return key, err
}

// spellNumber turns what Kafka's IntegerSerializer and LongSerializer write into digits. It leaves digits as they are.
func spellNumber(content []byte, t Type) []byte {
	if _, err := strconv.ParseInt(string(content), 10, 64); err != nil && t == Int && len(content) == 4 {
		return strconv.AppendInt(nil, int64(int32(binary.BigEndian.Uint32(content))), 10)
	} else if err != nil && t == Long && len(content) == 8 {
		return strconv.AppendInt(nil, int64(binary.BigEndian.Uint64(content)), 10)
	}
	return content
}
