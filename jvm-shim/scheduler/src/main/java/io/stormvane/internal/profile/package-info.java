/** What `stormvane profile` runs beside the user's code. Nimbus loads none of it: it is in this jar because every install has that. */
package io.stormvane.internal.profile;
