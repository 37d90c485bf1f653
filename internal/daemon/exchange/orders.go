package exchange

// Orders are the values that a topology's running workers take.
// Without Waits they go by their conf, and without a Window their gates are open.
type Orders struct {
	Waits  *Waits
	Window *Window
}

// Waits is how an idle executor waits: it spins for so long while that pays, and then sleeps.
type Waits struct{ SpinMicros, SleepMicros int32 }

// Window is the most tuples in flight for each spout executor.
type Window struct {
	// Order differs from each window to the next.
	Order int64
	// Probe, unless zero, takes turns with Size, a slice each.
	Size, Probe, SliceMillis int32
	// StallMillis without an ack make the gate let more through.
	StallMillis int32
}

// GateCounts run from when a spout executor's gate took the order.
type GateCounts struct {
	Order  int64
	Window int32
	// These are of the later half of each slice.
	WindowAcks, WindowNanos, ProbeAcks, ProbeNanos int64
	// Needed is what it had to let through because no ack came, or zero.
	Needed int32
}
