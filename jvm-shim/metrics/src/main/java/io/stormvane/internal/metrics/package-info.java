/** The metrics plugin's workings. Nothing here is for outsiders. */
package io.stormvane.internal.metrics;
