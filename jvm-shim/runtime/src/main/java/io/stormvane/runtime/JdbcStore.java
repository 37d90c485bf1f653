package io.stormvane.runtime;

import io.stormvane.internal.runtime.Require;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.slf4j.LoggerFactory;

/** Runs one statement for each result, and a batch in one transaction. As a result may come twice, the statement should be an upsert. */
public final class JdbcStore implements Store {
    private static final long serialVersionUID = 1L;
    private static final int TIMEOUT_SECS = 30;

    private final String url;
    private final String statement;
    private String user;
    private String passwordFile;
    private transient Connection connection;

    /** Takes a JDBC URL, and a statement with a question mark for each of a result's values. The topology brings the driver. */
    public JdbcStore(String url, String statement) {
        this.url = Require.text("the URL", url);
        this.statement = Require.text("the statement", statement);
    }

    /** Signs in with the password in a file on each supervisor, which keeps that out of the topology. */
    public JdbcStore signIn(String name, String fileWithPassword) {
        user = Require.text("the user", name);
        passwordFile = Require.text("the password's file", fileWithPassword);
        return this;
    }

    @Override
    public void write(List<List<Object>> results) throws SQLException, IOException, RejectedException {
        if (connection == null) {
            connection = connect();
        }
        try (PreparedStatement prepared = connection.prepareStatement(statement)) {
            connection.setAutoCommit(false);
            prepared.setQueryTimeout(TIMEOUT_SECS);
            for (List<Object> values : results) {
                for (int i = 0; i < values.size(); i++) {
                    prepared.setObject(i + 1, values.get(i));
                }
                prepared.addBatch();
            }
            prepared.executeBatch();
            connection.commit();
        } catch (SQLException e) {
            if (!blamesTheData(e)) {
                close();
                throw e;
            }
            rollBack();
            throw new RejectedException(e.getMessage(), e);
        }
    }

    private Connection connect() throws SQLException, IOException {
        Properties properties = new Properties();
        if (user != null) {
            properties.setProperty("user", user);
            properties.setProperty("password", Files.readString(Path.of(passwordFile)).strip());
        }
        try {
            return DriverManager.getConnection(url, properties);
        } catch (SQLException e) {
            // The URL may hold a password, and both the message and its causes may quote it.
            throw new SQLException(String.valueOf(e.getMessage()).replace(url, "the store's URL"), e.getSQLState(), e.getErrorCode());
        }
    }

    /** Goes by the standard's classes for bad data and broken constraints. SQLite has codes of its own for those. */
    private boolean blamesTheData(SQLException error) {
        for (SQLException e = error; e != null; e = e.getNextException()) {
            String state = String.valueOf(e.getSQLState());
            boolean bySqlite = url.startsWith("jdbc:sqlite:") && List.of(18, 19, 20).contains(e.getErrorCode());
            if (state.startsWith("22") || state.startsWith("23") || bySqlite) {
                return true;
            }
        }
        return false;
    }

    private void rollBack() {
        try {
            connection.rollback();
        } catch (SQLException e) {
            close();
        }
    }

    @Override
    public void close() {
        try (Connection old = connection) {
            connection = null;
            if (old != null && !old.getAutoCommit()) {
                // Some drivers commit on closing.
                old.rollback();
            }
        } catch (SQLException e) {
            LoggerFactory.getLogger(JdbcStore.class).debug("Stormvane: the connection was broken already", e);
        }
    }
}
