package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// kafkaConf is for one process that is both broker and controller.
const kafkaConf = `process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:%[2]d
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:%[1]d,CONTROLLER://127.0.0.1:%[2]d%[4]s
advertised.listeners=PLAINTEXT://127.0.0.1:%[1]d%[5]s
log.dirs=%[3]s
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=4194304
num.network.threads=2
num.io.threads=2
`

// kafka is the broker's one topic, and the process that writes to it.
type kafka struct {
	*Server
	topic string

	mutex    sync.Mutex
	requests io.Writer
	answers  *bufio.Reader
}

// StartKafka starts a broker with one topic, which the workload Kafka then reads, and a producer that is idle until Produce.
// A topology's name at submission is its consumer group. Stop ends both.
func (l *Lab) StartKafka(ctx context.Context, topic string, partitions int) error {
	if l.kafka != nil {
		return errors.New("the lab has a Kafka already")
	}
	if err := l.LinkLibraries(); err != nil {
		return err
	}
	broker, err := l.startBroker(ctx, brokerExtras{})
	if err != nil {
		return err
	}
	command := l.kafkaJava("io.stormvane.internal.lab.NumberProducer", broker.Address, topic, strconv.Itoa(partitions))
	stdin, errIn := command.StdinPipe()
	stdout, errOut := command.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return err
	}
	producer, err := l.start("producer", command)
	if err != nil {
		return err
	}
	l.others, l.kafka = append(l.others, producer), &kafka{Server: broker, topic: topic, requests: stdin, answers: bufio.NewReader(stdout)}
	// It answers once the topic exists.
	defer context.AfterFunc(ctx, producer.kill)()
	_, err = l.Produced()
	return err
}

// LinkLibraries gives the Kafka spout and its client, the runtime and H2 to the workers that start from now on.
func (l *Lab) LinkLibraries() error {
	extlib := filepath.Join(l.Home, "extlib")
	jars, err := os.ReadDir(l.artifacts.KafkaClient)
	err = errors.Join(err, os.MkdirAll(extlib, 0o755))
	for _, jar := range jars {
		if link := filepath.Join(extlib, jar.Name()); !exists(link) {
			err = errors.Join(err, os.Symlink(filepath.Join(l.artifacts.KafkaClient, jar.Name()), link))
		}
	}
	return err
}

// brokerExtras add to the plain listener. Each further listener starts with a comma.
type brokerExtras struct {
	listeners, advertised, conf string
	formatArgs, javaOptions     []string
}

func (l *Lab) startBroker(ctx context.Context, extras brokerExtras) (*Server, error) {
	// Any 16 bytes in base64 will do.
	const clusterID = "c3Rvcm12YW5lLWxhYi0wMQ"
	ports, conf := freePorts(2), l.Path("kafka.properties")
	content := fmt.Sprintf(kafkaConf, ports[0], ports[1], l.Path("kafka"), extras.listeners, extras.advertised) + extras.conf
	if err := os.WriteFile(conf, []byte(content), 0o644); err != nil {
		return nil, err
	}
	format := append([]string{"kafka.tools.StorageTool", "format", "-t", clusterID, "-c", conf}, extras.formatArgs...)
	if output, err := l.kafkaJava(format...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cannot format Kafka's storage: %w\n%s", err, output)
	}
	broker := l.newServer("kafka", ports[0], func() *exec.Cmd { return l.kafkaJava(append(extras.javaOptions, "kafka.Kafka", conf)...) })
	return broker, broker.Start(ctx)
}

// Broker is the one that StartKafka started.
func (l *Lab) Broker() *Server { return l.kafka.Server }

// kafkaJava has none of Storm's jars.
func (l *Lab) kafkaJava(args ...string) *exec.Cmd {
	options := append(strings.Fields(quickStart), "-Xmx384m", "-cp", filepath.Join(l.artifacts.Kafka, "*")+":"+l.artifacts.Jar,
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
	return l.plainJava(append(options, args...)...)
}

// Produce sets the records a second, after StartKafka. Zero stops the producer. If that has failed, Produced says so.
func (l *Lab) Produce(perSecond int) {
	l.kafka.mutex.Lock()
	defer l.kafka.mutex.Unlock()
	_, _ = fmt.Fprintln(l.kafka.requests, max(0, perSecond))
}

// Produced is the count of records that the broker has. They are the numbers from 0 to one below it.
func (l *Lab) Produced() (count int64, err error) {
	l.kafka.mutex.Lock()
	defer l.kafka.mutex.Unlock()
	if _, err = fmt.Fprintln(l.kafka.requests, "count"); err == nil {
		_, err = fmt.Fscanln(l.kafka.answers, &count)
	}
	if err != nil {
		return 0, fmt.Errorf("the lab's producer failed (see producer.out and kafka.out in %s): %w", l.LogDir(), err)
	}
	return count, nil
}
