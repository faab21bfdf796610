-- Who can see an asset, in the order that answers rank them.
-- It is no seed, because operations need its table after a `dbt run`, which loads no seeds.

{{ dbt_impact.select_rows(
    {
        'audience': 'text',
        'audience_rank': 'integer',
        'suggested_on_incident': 'text',
        'leaves_company': 'boolean',
        'description': 'text',
    },
    [
        ['payment', 1, 'hold', true, 'Moves money'],
        ['customer', 2, 'hold', true, 'Customers see it or are contacted from it'],
        ['external', 3, 'hold', true, 'Goes to a partner or a regulator'],
        ['executive', 4, 'hold', false, 'Is quoted in a meeting'],
        ['unclassified', 5, none, none, 'Nobody has said who sees it'],
        ['internal', 6, 'banner', false, 'Colleagues see it'],
        ['pipeline', 7, none, false, 'A step on the way to something else'],
    ],
) }}
