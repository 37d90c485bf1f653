package knob

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

// Conf is a topology's settings as Nimbus shows them.
type Conf struct {
	// Stored has every key that may be tuned, and Owners the same with the values from before tuning changed any.
	Stored, Owners Setting
	// Stamp names the change that it is from, or is empty.
	Stamp string

	topology  *scheduler.Topology
	usual     Setting
	submitted []string
}

// Read takes what the shim sent of the topology and of Nimbus. It is nil if that is nothing.
func Read(t *scheduler.Topology, own, nimbus map[string]string) *Conf {
	if len(own) == 0 {
		return nil
	}
	c := &Conf{
		Stored: Setting(own).Only(isConfKey), Stamp: own[settings.MarkStamp], topology: t, usual: nimbus,
		submitted: strings.Split(own[settings.MarkExplicit], ","),
	}
	for _, component := range t.Components {
		if component.Kind != scheduler.System || component.ID == scheduler.AckerID {
			c.Stored[Executors+component.ID] = Of(len(component.Executors))
		}
		if component.Kind != scheduler.System {
			c.Stored[CPU+component.ID] = Of(component.Request.CPUPercent)
			c.Stored[Heap+component.ID] = Of(component.Request.OnHeapMB)
		}
	}
	var marked Setting
	// An owner can write anything there. What does not pass as a value is never sent back to Nimbus.
	_ = json.Unmarshal([]byte(own[settings.MarkOwners]), &marked)
	c.Owners = c.Stored.With(marked.Only(func(key string) bool {
		return c.Stored[key] != "" && checkValue(key, marked[key]) == nil
	}))
	return c
}

// IsExplicit says whether the owner chose the key's value. Every owner chooses executors.
func (c *Conf) IsExplicit(key string) bool {
	kind, id, ofComponent := strings.Cut(key, "/")
	if !ofComponent {
		return slices.Contains(c.submitted, key) || c.Owners[key] != c.usual[key]
	}
	request := c.topology.Component(id).Request
	// A request that we have changed looks declared.
	declared := kind+"/" == CPU && request.DeclaredCPU || kind+"/" == Heap && request.DeclaredMemory
	return kind+"/" == Executors || declared && c.Owners[key] == c.Stored[key]
}

// Changed is what differs from the owner's values, with the values that the workers were told.
func (c *Conf) Changed(live Setting) Setting { return c.Stored.With(live).Beyond(c.Owners) }

// HasOurWait says whether workers take new waits as they run.
func (c *Conf) HasOurWait() bool { return c.Stored[BoltWait] == OurWait }

// Restarts is how often each worker does on the way to those changes from the owner's values.
// Executors and requests take a restart of their own.
func (c *Conf) Restarts(to Setting) int {
	differing := c.Owners.With(to).Beyond(c.Stored)
	keys := differing.Keys()
	switch {
	case slices.ContainsFunc(keys, OfComponent):
		return 2
	case slices.ContainsFunc(keys, func(key string) bool { return !IsLive(key) || to[key] == "" || !c.HasOurWait() }):
		return 1
	default:
		return 0
	}
}

// ComponentChanges is the executors and requests that have yet to be set for those changes.
func (c *Conf) ComponentChanges(to Setting) Setting {
	return c.Owners.With(to).Beyond(c.Stored).Only(OfComponent)
}

// Overrides is all that is set in the conf for them, with the marks. Without a stamp, it takes the marks out.
func (c *Conf) Overrides(to Setting, stamp string) Setting {
	overrides, components := c.Owners.With(to).Beyond(c.Stored).Only(isConfKey), c.ComponentChanges(to)
	overrides[settings.MarkStamp], overrides[settings.MarkOwners] = Null, Null
	if stamp != "" {
		changed := func(key string) bool { return to[key]+components[key] != "" }
		owners, _ := json.Marshal(c.Owners.Only(changed)) // It is only text.
		quoted, _ := json.Marshal(string(owners))
		overrides[settings.MarkStamp], overrides[settings.MarkOwners] = `"`+stamp+`"`, string(quoted)
	}
	return overrides
}
