/** Stateless replay through Kafka. */
package io.stormvane.internal.runtime.replay;
