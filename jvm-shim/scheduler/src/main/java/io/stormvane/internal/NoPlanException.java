package io.stormvane.internal;

/**
 * The round has no valid plan. The message finishes the sentence "using the fallback, because …",
 * and stays the same from round to round while the cause does, as it is logged on each change.
 */
final class NoPlanException extends Exception {
    private static final long serialVersionUID = 1L;

    NoPlanException(String message) {
        super(message);
    }

    NoPlanException(String message, Throwable cause) {
        super(message, cause);
    }
}
