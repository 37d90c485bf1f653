package nimbusclient

import (
	"encoding/json"
	"fmt"
)

// overrides is nil if the conf stays as it is.
func (r Resize) overrides() (text *string, err error) {
	changes := conf{}
	for key, value := range r.Conf {
		if !json.Valid([]byte(value)) {
			return nil, fmt.Errorf("the value of %s is not JSON", key)
		}
		changes[key] = json.RawMessage(value)
	}
	if r.MaxSpoutPending > 0 {
		write(changes, keyPending, r.MaxSpoutPending)
	}
	if len(changes) > 0 {
		text = new(changes.String())
	}
	return text, nil
}

// requests has Storm's normalized names of the resources, which it takes for spouts and bolts alike.
func (r Resize) requests() (byComponent map[string]map[string]float64) {
	byResource := map[string]map[string]float64{"cpu.pcore.percent": r.CPUPercent, "onheap.memory.mb": r.OnHeapMB}
	for resource, amounts := range byResource {
		for id, amount := range amounts {
			if byComponent == nil {
				byComponent = map[string]map[string]float64{}
			}
			if byComponent[id] == nil {
				byComponent[id] = map[string]float64{}
			}
			byComponent[id][resource] = amount
		}
	}
	return byComponent
}
