/** The workings of {@link io.stormvane.StormvaneScheduler}. Nothing here is for outside use. */
package io.stormvane.internal;
