package dev.reactorgpu.ops.internal.plan;

/** Has a method for every kind of node, so that a new kind does not compile until each visitor handles it. */
public interface PlanVisitor<R> {
    R visitScan(ScanNode node, Plan plan);

    R visitShared(SharedNode node, Plan plan);

    R visitUnion(UnionNode node, Plan plan);

    R visitJoin(JoinNode node, Plan plan);

    R visitFilter(FilterNode node, Plan plan);

    R visitProject(ProjectNode node, Plan plan);

    R visitAggregate(AggregateNode node, Plan plan);

    R visitCollect(CollectNode node, Plan plan);

    R visitMapGroups(MapGroupsNode node, Plan plan);

    R visitWindow(WindowNode node, Plan plan);

    R visitEventTime(EventTimeNode node, Plan plan);

    R visitSort(SortNode node, Plan plan);

    R visitLimit(LimitNode node, Plan plan);

    R visitExpand(ExpandNode node, Plan plan);

    R visitOffset(OffsetNode node, Plan plan);

    R visitDistinctOn(DistinctOnNode node, Plan plan);

    R visitAsOf(AsOfNode node, Plan plan);

    R visitFetch(FetchNode node, Plan plan);

    R visitEarlierMatch(EarlierMatchNode node, Plan plan);

    R visitSearch(SearchNode node, Plan plan);

    R visitExplode(ExplodeNode node, Plan plan);

    R visitRepartition(RepartitionNode node, Plan plan);

    R visitRebatch(RebatchNode node, Plan plan);

    R visitSingleRow(SingleRowNode node, Plan plan);

    R visitTransform(TransformNode node, Plan plan);
}
