/** What the wrappers share. Nothing here or below is for outsiders. */
package io.stormvane.internal.runtime;
