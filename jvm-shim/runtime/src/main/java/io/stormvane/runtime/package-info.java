/** Wrappers for ordinary spouts and bolts: stepwise backpressure, stateless replay and delayed persistence. */
package io.stormvane.runtime;
