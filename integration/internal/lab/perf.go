package lab

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
)

// The topologies of storm-perf that need no outside service, as workloads.
// Their spouts have no rate: limit them with topology.max.spout.pending.
const (
	// PerfNull has the components constSpout and nullBolt.
	PerfNull = "ConstSpoutNullBoltTopo"
	// PerfIDNull has the components constSpout, idBolt and nullBolt.
	PerfIDNull = "ConstSpoutIdBoltNullBoltTopo"
	// PerfWordCount has the components spout, splitter and counter.
	PerfWordCount = "FileReadWordCountTopo"
	// PerfBackPressure has ConstSpout, and ThrottledBolt, which sleeps for the milliseconds in the setting sleep.
	PerfBackPressure = "BackPressureTopo"
	// PerfLowThroughput has ThrottledSpout, which sleeps likewise, and LatencyPrintBolt.
	PerfLowThroughput = "LowThroughputTopo"
)

const (
	keyBatchSize = "topology.producer.batch.size"
	keyBoltWait  = "topology.bolt.wait.strategy"
)

// perfTopology is what the lab must know to do without the class's main method.
type perfTopology struct {
	// countKeys has the setting that gives each component its executors.
	countKeys map[string]string
	// conf is what that method sets, besides perfConf.
	conf Conf
}

var (
	perfConf = Conf{
		"topology.disable.loadaware.messaging": []byte("true"),
		"topology.stats.sample.rate":           []byte("0.0005"),
	}
	constSpoutConf = Conf{
		keyBatchSize:                            []byte("500"),
		"topology.spout.recvq.skips":            []byte("8"),
		"topology.executor.receive.buffer.size": []byte("50000"),
	}
	perfTopologies = map[string]perfTopology{
		PerfBackPressure: {}, PerfLowThroughput: {},
		PerfNull: {
			countKeys: map[string]string{"constSpout": "spout.count", "nullBolt": "bolt.count"},
			conf:      constSpoutConf,
		},
		PerfIDNull: {
			countKeys: map[string]string{
				"constSpout": "spout.count", "idBolt": "bolt1.count", "nullBolt": "bolt2.count",
			},
			conf: constSpoutConf,
		},
		PerfWordCount: {
			countKeys: map[string]string{
				"spout": "spout.count", "splitter": "splitter.count", "counter": "counter.count",
			},
			conf: Conf{
				keyBatchSize:                       []byte("1000"),
				keyBoltWait:                        []byte(`"org.apache.storm.policy.WaitStrategyPark"`),
				"topology.bolt.wait.park.microsec": []byte("0"),
			},
		},
	}
)

// SharedCPUConf puts Storm's defaults back where storm-perf counts on one worker with a core for each executor.
// Its batches do not fill under a small pending limit, and its bolts spin while they wait.
func SharedCPUConf() Conf {
	return Set(Set(nil, keyBatchSize, 1), keyBoltWait, "org.apache.storm.policy.WaitStrategyProgressive")
}

// withPerf completes a submission of one of storm-perf's topologies, and returns any other as it is.
func (l *Lab) withPerf(s Submission) (Submission, error) {
	topology, known := perfTopologies[s.Workload]
	if !known {
		return s, nil
	}
	// Workers read the jar where it lies, as it is too large to upload with each topology.
	conf := Set(Set(nil, "topology.classpath", l.artifacts.Perf), "input.file", l.textFile())
	if !s.StormsDefaults {
		maps.Copy(conf, perfConf)
		maps.Copy(conf, topology.conf)
	}
	for _, key := range topology.countKeys {
		Set(conf, key, 1)
	}
	for id, executors := range s.Executors {
		if topology.countKeys[id] == "" {
			return s, fmt.Errorf("%s has no component %s", s.Workload, id)
		}
		Set(conf, topology.countKeys[id], executors)
	}
	maps.Copy(conf, s.Conf)
	s.Conf = conf
	return s, nil
}

func (l *Lab) textFile() string { return l.Path("text.txt") }

// generateText draws words evenly from many, so that a keyed bolt's load does not depend on which tasks a worker has.
func generateText() string {
	const lines, wordsPerLine, vocabulary = 2000, 8, 5000
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // It must be repeatable.
	var text strings.Builder
	for range lines {
		words := make([]string, wordsPerLine)
		for i := range words {
			words[i] = fmt.Sprint("word", random.IntN(vocabulary))
		}
		text.WriteString(strings.Join(words, " ") + "\n")
	}
	return text.String()
}
