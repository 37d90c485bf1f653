/** Stepwise backpressure. */
package io.stormvane.internal.runtime.pressure;
