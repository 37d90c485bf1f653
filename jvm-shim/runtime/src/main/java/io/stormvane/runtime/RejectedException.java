package io.stormvane.runtime;

/** A store's word that trying again would not help, because the fault is in a result. */
public class RejectedException extends Exception {
    private static final long serialVersionUID = 1L;

    /** Takes what is wrong, and the store's own error or null. */
    public RejectedException(String message, Throwable cause) {
        super(message, cause);
    }
}
