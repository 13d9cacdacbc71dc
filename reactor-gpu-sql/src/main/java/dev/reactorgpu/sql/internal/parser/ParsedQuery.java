package dev.reactorgpu.sql.internal.parser;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.ops.internal.expr.Fault;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.babel.ParseException;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImplConstants;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImplTokenManager;
import org.apache.calcite.sql.parser.babel.Token;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlDelegatingConformance;

/**
 * One query as Calcite has parsed it. Nothing changes the tree, so threads can share it.
 *
 * @param parameters the name of each dynamic parameter, by its index
 */
public record ParsedQuery(
        QueryText text, Mode mode, SqlNode root, List<String> parameters, TableReferences references) {
    private static final Set<String> FIRST_WORDS = Set.of("SELECT", "WITH", "VALUES", "TABLE", "(");

    private static final SqlConformance CONFORMANCE = new SqlDelegatingConformance(SqlConformanceEnum.BABEL) {
        @Override
        public boolean allowCharLiteralAlias() {
            return false;
        }

        @Override
        public boolean allowExplicitRowValueConstructor() {
            return true;
        }
    };

    public enum Mode {
        RUN,
        EXPLAIN,
        EXPLAIN_ANALYZE
    }

    /** Throws a {@link QueryError} for anything but one query. */
    public static ParsedQuery of(String sql) {
        if (sql.length() > Lexer.MOST_CHARACTERS) {
            throw new QueryError(
                    1,
                    1,
                    "A query can have " + Lexer.MOST_CHARACTERS + " characters, but this one has " + sql.length()
                            + ".");
        }
        QueryText text = new QueryText(sql);
        TokenCursor tokens = new TokenCursor(Lexer.tokens(text));
        Mode mode = !tokens.skip("EXPLAIN") ? Mode.RUN : tokens.skip("ANALYZE") ? Mode.EXPLAIN_ANALYZE : Mode.EXPLAIN;
        if (!FIRST_WORDS.contains(tokens.word(0))) {
            throw new QueryError(
                    tokens.peek(0),
                    "A query begins with SELECT, WITH or VALUES."
                            + (tokens.isAtEnd() ? "" : " " + Fault.quote(tokens.peek(0).image) + " is not supported."));
        }
        SyntaxAdapter adapter = new SyntaxAdapter(tokens);
        adapter.respell();
        while (tokens.has(0, ";")) {
            tokens.take();
        }
        if (!tokens.isAtEnd()) {
            throw new QueryError(tokens.peek(0), "Several statements at once are not supported.");
        }
        SqlNode root = parse(tokens.output, tokens.peek(0));
        return new ParsedQuery(text, mode, root, List.copyOf(adapter.parameters), new TableReferences(root));
    }

    private static SqlNode parse(List<Token> tokens, Token end) {
        Iterator<Token> rest = tokens.iterator();
        SqlBabelParserImpl parser = new SqlBabelParserImpl(new SqlBabelParserImplTokenManager(null) {
            @Override
            public Token getNextToken() {
                return rest.hasNext() ? rest.next() : end;
            }
        });
        parser.setQuotedCasing(Casing.UNCHANGED);
        parser.setUnquotedCasing(Casing.UNCHANGED);
        parser.setIdentifierMaxLength(Integer.MAX_VALUE);
        parser.setConformance(CONFORMANCE);
        parser.setTimeUnitCodes(Map.of());
        try {
            return parser.SqlStmtEof();
        } catch (ParseException e) {
            Token fault = e.currentToken == null || e.currentToken.next == null ? parser.token : e.currentToken.next;
            throw fault.kind == SqlBabelParserImplConstants.EOF
                    ? new QueryError(tokens.get(tokens.size() - 1), "Syntax error: the query ends too early.")
                    : new QueryError(fault, "Syntax error at " + Fault.quote(fault.image) + ".");
        } catch (CalciteContextException e) {
            throw new QueryError(
                    e.getPosLine(),
                    e.getPosColumn(),
                    "Syntax error: " + requireNonNullElse(e.getCause(), e).getMessage() + ".");
        } catch (RuntimeException | AssertionError e) {
            throw new QueryError(
                    parser.token, "Syntax error near " + Fault.quote(String.valueOf(parser.token.image)) + ".");
        } catch (StackOverflowError e) {
            throw new QueryError(parser.token, "The query is nested too deeply.");
        }
    }
}
