package io.stormvane.runtime;

import java.io.Serializable;
import java.util.List;

/** Where results end up. One thread calls it. It is serialized with the topology, so it should connect at its first write. */
public interface Store extends Serializable {
    /**
     * Returns once all the results are safe, each being the values of one tuple. A result may come more than once.
     *
     * @throws RejectedException if some result can never be stored. The batch is then split until that one is found.
     * @throws Exception if the store is in trouble. The same batch comes again, after a delay that grows.
     */
    void write(List<List<Object>> results) throws Exception;

    /** Is called when the task ends in good order. */
    default void close() {
        // Most stores hold a connection, and some nothing.
    }
}
