package nimbusclient

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const (
	keyPending         = "topology.max.spout.pending"
	keyWorkers         = "topology.workers"
	keyTasks           = "topology.tasks"
	keyMostTasks       = "topology.max.task.parallelism"
	keyMessageTimeout  = "topology.message.timeout.secs"
	keyPrincipal       = "topology.submitter.principal"
	keyOwner           = "topology.submitter.user"
	keyZooKeeperLogin  = "storm.zookeeper.topology.auth.payload"
	keyCredentials     = "topology.auto-credentials" //nolint:gosec // It is a setting's name.
	keyUsers           = "topology.users"
	keyKryo            = "topology.kryo.register"
	keyReporters       = "topology.metrics.reporters"
	keySystemReporters = "storm.topology.metrics.system.reporters"
)

// conf is the settings of a topology, a component or Nimbus. Values stay as Storm wrote them, because Java tells 1 from 1.0.
type conf map[string]json.RawMessage

func parseConf(text string) (conf, error) {
	var c conf
	if text != "" && json.Unmarshal([]byte(text), &c) != nil {
		// The cause would quote the text, which holds passwords.
		return nil, errors.New("its settings are not a JSON object")
	}
	if c == nil {
		c = conf{}
	}
	return c, nil
}

func (c conf) String() string {
	text, _ := json.Marshal(c)
	return string(text)
}

type confValue interface {
	int | float64 | string | []json.RawMessage | map[string]*string
}

// read gives zero for a value that is absent, null or of another type.
func read[Value confValue](c conf, key string) (value Value) {
	_ = json.Unmarshal(c[key], &value)
	return value
}

func write[Value confValue](c conf, key string, value Value) { c[key], _ = json.Marshal(value) }

func (c conf) count(key string) int { return int(read[float64](c, key)) }

// undoSubmission turns the conf that Nimbus stored back into one that it accepts, and would store in the same way.
func (c conf) undoSubmission(nimbus conf) {
	system := append(read[[]json.RawMessage](c, keySystemReporters), read[[]json.RawMessage](nimbus, keySystemReporters)...)
	c.dropItems(keyReporters, system...)
	// Without authentication, Nimbus adds a nameless submitter.
	c.dropItems(keyUsers, json.RawMessage("null"))
	for _, key := range []string{"storm.id", "topology.name", keyOwner, keyPrincipal, keySystemReporters} {
		delete(c, key)
	}
	if serializers := read[map[string]*string](c, keyKryo); serializers != nil {
		list := []json.RawMessage{}
		for _, class := range slices.Sorted(maps.Keys(serializers)) {
			entry, _ := json.Marshal(class)
			if serializer := serializers[class]; serializer != nil {
				entry, _ = json.Marshal(map[string]string{class: *serializer})
			}
			list = append(list, entry)
		}
		write(c, keyKryo, list)
	}
}

// daemonKey matches the settings that a topology has only because Nimbus copies its own into each, or our validator does.
var daemonKey = regexp.MustCompile(`^(nimbus|supervisor|ui|logviewer|drpc|pacemaker|storm|stormvane)\.`)

// unmask does without the hidden values that are not the owner's. Nimbus fills its own in again,
// and any login to ZooKeeper serves, as Storm's submitter makes one up too.
func (c conf) unmask() {
	if read[string](c, keyZooKeeperLogin) == mask {
		write(c, keyZooKeeperLogin, rand.Text()+":"+rand.Text())
	}
	maps.DeleteFunc(c, func(key string, _ json.RawMessage) bool {
		return read[string](c, key) == mask && daemonKey.MatchString(key)
	})
}

func (c conf) dropItems(key string, unwanted ...json.RawMessage) {
	if items := read[[]json.RawMessage](c, key); items != nil {
		write(c, key, slices.DeleteFunc(items, func(item json.RawMessage) bool {
			return slices.ContainsFunc(unwanted, func(other json.RawMessage) bool { return sameJSON(item, other) })
		}))
	}
}

// sameJSON ignores the order of members, which Java's maps do not keep.
func sameJSON(a, b json.RawMessage) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

var (
	secretKey = regexp.MustCompile(`(?i)passw|secret|token|credential|payload|jaas|[._-]key$`)
	// badField is how Storm's checks of a setting begin. They go on to quote its value.
	badField = regexp.MustCompile(`(?i)\bfield '?([\w.-]+)`)
)

// withoutSecrets makes Nimbus's complaint about the conf fit for a log.
func (c conf) withoutSecrets(complaint string) string {
	if field := badField.FindStringSubmatch(complaint); field != nil {
		return "the setting " + field[1] + " is not valid: see Nimbus's log"
	}
	for key := range c {
		if value := read[string](c, key); value != "" && secretKey.MatchString(key) {
			complaint = strings.ReplaceAll(complaint, value, mask)
		}
	}
	return complaint
}
