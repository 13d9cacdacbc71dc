package dev.reactorgpu.ops.internal.plan;

/** A visitor that treats the nodes with one input by what they declare, and so needs no change for a new one. */
public interface PropertyVisitor<R> extends PlanVisitor<R> {
    R visitUnary(UnaryNode node, Plan plan);

    @Override
    default R visitFilter(FilterNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitProject(ProjectNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitAggregate(AggregateNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitCollect(CollectNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitMapGroups(MapGroupsNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitWindow(WindowNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitEventTime(EventTimeNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitSort(SortNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitLimit(LimitNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitExpand(ExpandNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitOffset(OffsetNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitDistinctOn(DistinctOnNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitAsOf(AsOfNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitFetch(FetchNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitEarlierMatch(EarlierMatchNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitSearch(SearchNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitExplode(ExplodeNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitRepartition(RepartitionNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitRebatch(RebatchNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitSingleRow(SingleRowNode node, Plan plan) {
        return visitUnary(node, plan);
    }

    @Override
    default R visitTransform(TransformNode node, Plan plan) {
        return visitUnary(node, plan);
    }
}
