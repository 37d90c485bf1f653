package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
)

// Client asks Nimbus through Storm's own Java client, which it starts on first use.
type Client struct {
	lab *Lab
	// overrides are its own settings, as KEY=VALUE.
	overrides []string

	mutex    sync.Mutex
	daemon   *daemon
	requests *json.Encoder
	answers  *json.Decoder
}

// Conf is settings for a topology. Each value is JSON.
type Conf map[string]json.RawMessage

// Set returns the conf with the key set to a string, number or truth value.
func Set[Value string | int | bool](conf Conf, key string, value Value) Conf {
	if conf == nil {
		conf = Conf{}
	}
	conf[key], _ = json.Marshal(value)
	return conf
}

// Submission is a topology to run.
type Submission struct {
	Name string `json:"name"`
	// Workload is one of those in Workloads.java and its kin, or of storm-perf's in perf.go.
	// Empty is WordCount, whose components are sentences, split and count.
	Workload string `json:"workload,omitempty"`
	// Executors is the parallelism of each component. The default is 1.
	Executors map[string]int `json:"executors,omitempty"`
	// Tasks is for the components that have more tasks than executors.
	Tasks map[string]int `json:"tasks,omitempty"`
	// BlockMillis is how long each bolt of the workloads Kafka, Blocking and FailingCopy sleeps for a tuple.
	BlockMillis map[string]int `json:"block_millis,omitempty"`
	// Jars are files that become dependency blobs, as with `storm jar --jars`.
	Jars []string `json:"jars,omitempty"`
	// Rate is each spout's tuples per second. Zero is unlimited.
	Rate int  `json:"rate,omitempty"`
	Conf Conf `json:"conf,omitempty"`
	// StormsDefaults leaves out the settings that storm-perf's authors gave their topologies.
	StormsDefaults bool `json:"-"`
}

// Cluster is Nimbus's summary.
type Cluster struct {
	Supervisors int      `json:"supervisors"`
	Topologies  []string `json:"topologies"`
}

// Topology is a topology as Nimbus reports it.
type Topology struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Owner  string `json:"owner"`
	// SchedulerStatus is what Storm's UI shows as scheduler info.
	SchedulerStatus string `json:"sched_status"`
	// Workers maps HOST:PORT to the executors there: first task to component.
	Workers map[string]map[int]string `json:"workers"`
	// Acked counts the spouts' acked tuples since their workers started.
	Acked int64 `json:"acked"`
	// RequestedCPU is one of the resource figures in Storm's UI.
	RequestedCPU float64 `json:"requested_cpu"`
}

// Executors counts those that have a worker, by component. Storm's own are included.
func (t Topology) Executors() map[string]int {
	counts := map[string]int{}
	for _, executors := range t.Workers {
		for _, component := range executors {
			counts[component]++
		}
	}
	return counts
}

type request struct {
	Call string `json:"call"`
	Submission
	Workers   int    `json:"workers,omitempty"`
	WaitSecs  int    `json:"wait,omitempty"`
	Broker    string `json:"broker,omitempty"`
	Topic     string `json:"topic,omitempty"`
	URL       string `json:"url,omitempty"`
	Statement string `json:"statement,omitempty"`
}

func about(name, call string) request { return request{Call: call, Submission: Submission{Name: name}} }

type nothing struct{}

func (c *Client) order(r request) error {
	_, err := call[nothing](c, r)
	return err
}

// Submit submits a topology.
func (c *Client) Submit(s Submission) error {
	s, err := c.lab.withPerf(s)
	if err != nil {
		return err
	}
	r := request{Call: "submit", Submission: s}
	if k := c.lab.kafka; k != nil {
		r.Broker, r.Topic = k.Address, k.topic
	}
	return c.order(r)
}

// Activate is `storm activate`.
func (c *Client) Activate(name string) error { return c.order(about(name, "activate")) }

// Deactivate is `storm deactivate`.
func (c *Client) Deactivate(name string) error { return c.order(about(name, "deactivate")) }

// Dependencies maps the blob key of each of a topology's dependency jars to whether Nimbus has that blob.
func (c *Client) Dependencies(name string) (map[string]bool, error) {
	return call[map[string]bool](c, about(name, "dependencies"))
}

// Kill kills a topology with no wait.
func (c *Client) Kill(name string) error { return c.order(about(name, "kill")) }

// Rebalance is `storm rebalance` with no wait.
func (c *Client) Rebalance(name string, workers int, executors map[string]int) error {
	r := about(name, "rebalance")
	r.Workers, r.Executors = workers, executors
	return c.order(r)
}

// RebalanceAfter is `storm rebalance` that changes nothing, and leaves the topology rebalancing for so long.
func (c *Client) RebalanceAfter(name string, workers, waitSecs int) error {
	r := about(name, "rebalance")
	r.Workers, r.WaitSecs = workers, waitSecs
	return c.order(r)
}

// Cluster reads the cluster's summary.
func (c *Client) Cluster() (Cluster, error) { return call[Cluster](c, request{Call: "cluster"}) }

// Topology reads a topology by name.
func (c *Client) Topology(name string) (Topology, error) {
	return call[Topology](c, about(name, "topology"))
}

// ParseYAML reads a file with Storm's parser. It needs no running daemon.
func (c *Client) ParseYAML(path string) (Conf, error) {
	return call[Conf](c, about(path, "parse"))
}

func call[Result nothing | Cluster | Topology | Conf | numbers | map[string]bool](c *Client, r request) (Result, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var answer struct {
		Result Result `json:"result"`
		Error  string `json:"error"`
	}
	err := c.ensureStarted()
	if err == nil {
		err = errors.Join(c.requests.Encode(r), c.answers.Decode(&answer))
	}
	if err != nil {
		return answer.Result, fmt.Errorf("the lab's client failed (see client.out in %s): %w", c.lab.LogDir(), err)
	}
	if answer.Error != "" {
		return answer.Result, fmt.Errorf("%s %s: %s", r.Call, r.Name, answer.Error)
	}
	return answer.Result, nil
}

func (c *Client) ensureStarted() error {
	if c.daemon != nil {
		return nil
	}
	a := c.lab.artifacts
	command := c.lab.java("client", "", []string{a.Jar, filepath.Join(a.KafkaClient, "*")},
		stormOptions(c.overrides...), "-Dstorm.jar="+a.Jar, "io.stormvane.internal.lab.LabClient")
	stdin, errIn := command.StdinPipe()
	stdout, errOut := command.StdoutPipe()
	err := errors.Join(errIn, errOut)
	if err == nil {
		c.requests, c.answers = json.NewEncoder(stdin), json.NewDecoder(stdout)
		c.daemon, err = c.lab.start("client", command)
	}
	return err
}

func (c *Client) stopClient() {
	if c.daemon != nil {
		c.daemon.killGroup()
	}
}
