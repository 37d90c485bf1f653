/** Stepwise backpressure. The runtime's jar and the metrics plugin's each hold a copy, as a worker may have either alone. */
package io.stormvane.internal.pressure;
