/** Delayed persistence. */
package io.stormvane.internal.runtime.persist;
